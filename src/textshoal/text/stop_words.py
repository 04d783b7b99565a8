"""Function words and negations by language."""

from collections.abc import Iterable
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
    "zh": "嘅 咗 喺 係 啲 佢 哋 我哋 你哋 佢哋 咁 嘢 嚟 噉 喇 囉 嗰 呢個 嗰個 同埋 真係 都係 "  # Cantonese
    "仲 吓 㗎 俾 畀 個 唔 冇 這 們 嗎 沒 為 會 來 說 對 還 讓 與",
    "hi": "का के की को में से पर ने और या है हैं था थे थी हो यह वह ये वे एक भी ही तो कि मैं हम आप मेरा मेरी मेरे मुझे नहीं "
    "लिए गया गई रहा रही रहे कर",
    "ar": "في من إلى على عن مع أن إن ما لا لم لن هذا هذه ذلك التي الذي هو هي أنا نحن كان قد أو و ثم كل",
    "pl": "i w z na do że nie się to jest są o a od po za dla jak co ale czy mi mnie mój moja moje ja przez",
}
_NEGATIONS = {
    "en": "no not never nothing none nobody nor without cannot can't cant don't dont doesn't doesnt didn't didnt isn't "
    "isnt wasn't wasnt aren't arent weren't werent won't wont wouldn't wouldnt couldn't couldnt hasn't hasnt haven't "
    "havent hadn't shouldn't ain't",
    "de": "nicht nie niemals nichts ohne kein keine keinen keiner keinem",
    "fr": "pas jamais sans aucun aucune rien non",
    "es": "no nunca sin ningún ninguna nada",
    "pt": "não nao nunca sem nenhum nenhuma nada",
    "it": "non mai senza nessun nessuna niente",
    "nl": "niet geen nooit zonder",
    "sv": "inte ingen inget inga aldrig utan",
    "da": "ikke ingen aldrig uden",
    "no": "ikke ingen aldri uten",
    "pl": "nie bez nigdy brak",
    "ru": "не нет без никогда",
    "tr": "değil yok",
    "id": "tidak bukan belum tanpa tak gak nggak",
    "ms": "tidak bukan belum tanpa tak",
    "vi": "không chưa",
    "ar": "لا لم لن ليس بدون",
    "he": "לא אין בלי",
    "hi": "नहीं बिना",
    "th": "ไม่ ไม่ได้ ไม่มี",
    "zh": "不 没 没有 沒 沒有 不是 不能 无法 無法 未 唔 冇 唔係",
    "ja": "ない ません せん",
    "ko": "안 못",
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


def negations(languages: Iterable[str]) -> frozenset[str]:
    return frozenset(word for language in languages for word in _NEGATIONS.get(language, "").split())


@cache
def all_stop_words() -> dict[str, frozenset[str]]:
    """For many more languages. Those beyond our own hold words such as "problem" too, so they serve only naming."""
    import stopwordsiso

    return {
        language: stop_words(language) or frozenset(stopwordsiso.stopwords(language))
        for language in sorted(stopwordsiso.langs())
    }
