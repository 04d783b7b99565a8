"""Function words by language."""

from functools import cache

_BM25S_LISTS = {
    "da": "DANISH",
    "de": "GERMAN",
    "en": "EN_PLUS",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "ko": "KOREAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
    "zh": "CHINESE",
}
# What those lists lack: contractions, modal verbs and courtesies, and whole languages.
_OWN_LISTS = {
    "en": "i'm i've i'd i'll we're we've we'd we'll they're they've he's can't cannot what's there's that's let's "
    "im ive dont doesnt didnt isnt cant wont would could might must may shall also us please pls hi hello hey dear "
    "thanks thank regards",
    "de": "bitte hallo danke wurde wurden worden",
    "fr": "a ça cette cet bonjour merci être avoir très plus",
    "es": "hola gracias",
    "pt": "olá obrigado obrigada",
    "th": "ครับ ค่ะ คะ คับ จ้ะ จ้า นะ น่ะ อะ อ่ะ เหรอ หรอ ไหม มั้ย หน่อย ผม ฉัน ดิฉัน หนู พี่ น้อง คุณ เรา เขา มัน ที่ ซึ่ง "
    "และ หรือ แต่ กับ ของ ใน ว่า จะ ได้ ให้ มี "
    "เป็น คือ ก็ แล้ว นี้ นั้น นี่ อยู่ ไป มา ด้วย เลย ยัง การ ความ จาก พอดี สวัสดี",
    "ja": "の に は を た が で て と し れ さ も な か だ へ や ね よ ん ま せん ます "
    "です ました でした ない ある いる する "
    "から まで ので こと もの これ それ この その という ください した して しま ませ",
    "hi": "का के की को में से पर ने और या है हैं था थे थी हो यह वह ये वे एक भी ही तो कि मैं हम आप मेरा मेरी मेरे मुझे नहीं "
    "लिए गया गई रहा रही रहे कर",
    "ar": "في من إلى على عن مع أن إن ما لا لم لن هذا هذه ذلك التي الذي هو هي أنا نحن كان قد أو و ثم كل",
    "pl": "i w z na do że nie się to jest są o a od po za dla jak co ale czy mi mnie mój moja moje ja przez",
}
# Words that help to cluster, but name no subject.
VAGUE_WORDS = frozenset(
    """get gets getting got take takes taking took make makes making made use using used go going goes went want wants
    need needs know tell like able way still yet something anything thing things else much many lot really think
    see say said says let give put keep keeps since even ever every back trying tried try help possible
    one two three last next ago today yesterday already again came come comes says gave shows""".split()
)

LANGUAGES_WITH_STOP_WORDS = tuple(sorted(_BM25S_LISTS | _OWN_LISTS))


@cache
def stop_words(language: str) -> frozenset[str]:
    """The function words of a language; none if it has no list."""
    from bm25s import stopwords

    listed = getattr(stopwords, f"STOPWORDS_{_BM25S_LISTS[language]}") if language in _BM25S_LISTS else ()
    return frozenset([*listed, *_OWN_LISTS.get(language, "").split()])
