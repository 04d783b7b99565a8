"""Words that name no subject: general praise, general blame, and filler.

A word that says what was good or bad, such as "rude" or "slow", is a subject, and is on none of these lists.
"""

from collections.abc import Iterable, Mapping

from textshoal.text.stop_words import VAGUE_WORDS

PRAISE = {
    "en": """good great excellent amazing amazingly awesome brilliant fantastic wonderful wonderfully superb perfect
    perfectly perfection nice nicely lovely love loved loves loving best fab fabulous terrific marvellous marvelous
    exceptional incredible magnificent splendid stellar phenomenal happy happier pleased delighted satisfied impressed
    impressive glad enjoy enjoyed enjoyable recommend recommended praise grateful thankful appreciate appreciated kudos
    bravo congratulations congrats decent favourite favorite gr8 luv faultless flawless""",
    "de": """gut gute guter gutes guten super toll tolle toller tolles prima spitze perfekt hervorragend
    ausgezeichnet wunderbar genial großartig beste bester bestes besten bestens zufrieden schön begeistert""",
    "fr": """bon bonne bons bonnes bien super génial géniale excellent excellente parfait parfaite formidable
    merveilleux meilleur meilleure satisfait satisfaite ravi ravie adore bravo nickel impeccable""",
    "es": """bueno buena buenos buenas buen bien genial excelente perfecto perfecta estupendo fantástico maravilloso
    increíble encanta encantó satisfecho satisfecha contento contenta""",
    "pt": """bom boa bons boas ótimo ótima otimo excelente perfeito perfeita maravilhoso incrível adorei adoro amei
    gostei satisfeito satisfeita parabéns""",
    "it": """buono buona buon bene ottimo ottima eccellente perfetto perfetta fantastico bello bella bellissimo
    soddisfatto soddisfatta complimenti""",
    "nl": "goed goede prima geweldig uitstekend perfect super fantastisch tevreden fijn leuk beste",
}
BLAME = {
    "en": """bad badly worse worst terrible terribly horrible horribly awful poor poorly dreadful appalling atrocious
    abysmal horrendous horrific disgusting disgrace disgraceful shameful pathetic ridiculous unacceptable useless
    rubbish crap crappy shit shitty sucks suck sucked lousy mediocre hate hated hates disappointed disappointing
    disappointment unhappy dissatisfied unsatisfied upset angry furious annoyed annoying frustrated frustrating
    frustration nightmare disaster absurd outrageous unbelievable ugh wtf smh meh sad""",
    "de": """schlecht schlechte schlechter schlechtes schlimm furchtbar schrecklich katastrophe katastrophal mies
    miserabel enttäuscht enttäuschend unzufrieden ärgerlich frechheit scheiße mist""",
    "fr": """mauvais mauvaise nul nulle horrible affreux lamentable déplorable catastrophique pire déçu déçue décevant
    inacceptable inadmissible honteux""",
    "es": """malo mala malos mal pésimo pésima horrible terrible fatal peor decepcionado decepcionada decepcionante
    inaceptable vergüenza desastre""",
    "pt": "ruim mau péssimo péssima horrível terrível pior decepcionado decepcionante inaceitável vergonha",
    "it": "pessimo pessima orribile terribile peggiore deluso delusa deludente inaccettabile vergogna schifo",
    "nl": "slecht slechte verschrikkelijk waardeloos vreselijk teleurgesteld teleurstellend ontevreden belachelijk",
}
PRAISE_EMOJI, BLAME_EMOJI = "👍❤😍😊😀😁🙂👌👏💯", "👎😡😠😞😢😭🙁😒😤💩"
THANKS = frozenset(
    "thank thanks thankyou thx ty cheers danke dank merci gracias obrigado obrigada grazie bedankt".split()
)

# These are praise where a text holds nothing else, and may be a subject anywhere else: a parking fine.
MILD_PRAISE = frozenset("fine well cool outstanding super".split())
# These qualify a whole text's subject: how much, still not here, oil instead of butter. In a clause they are filler.
QUALIFIERS = frozenset("much many another still yet already never instead without within".split())
# These are no subject in a text that holds nothing else but a tone: "a great experience".
CARRIERS = VAGUE_WORDS.union(
    QUALIFIERS, "made mean knew experience experiences job stuff far whole highly enough round right".split()
)
# These help to cluster, and may stand in a name, but a cluster that shares nothing else is about nothing.
NO_SUBJECT = CARRIERS | frozenset(
    """time times day days week weeks month months year years tomorrow tonight people person feel feels felt feeling
    look looks looked looking needed wanted told asked show find found better happened happen happens issue
    issues problem problems work works""".split()
)

_ENGLISH_FILLER = """well really absolutely totally completely extremely definitely certainly actually basically
    honestly literally seriously simply truly quite pretty rather fairly somewhat generally overall always never
    sometimes usually often almost maybe perhaps probably however although though anyway otherwise instead else
    especially finally yet still even ever already everything nothing anything something everyone anyone someone
    everybody anybody somebody nobody none yes yeah yep yup nope ok okay oh ah um hmm lol haha omg sorry sure guys
    guy folks u ur ya y'all yall amp etc bit lot lots little much many another every thing things done seem seems
    seemed think thought guess hope wish gonna wanna wow plz thx thankyou without within"""
# What the long lists of stop words lack.
_MORE_FILLER = {
    "de": "halt einfach eigentlich leider irgendwie total echt okay ok naja überall ständig",
    "fr": "vraiment déjà franchement carrément juste plutôt enfin bref ok parfois malheureusement totalement",
    "es": "realmente simplemente vale ok totalmente francamente lamentablemente",
    "pt": "realmente simplesmente ok totalmente infelizmente né",
    "it": "davvero veramente purtroppo ok praticamente assolutamente",
    "nl": "echt eigenlijk helaas gewoon ok oké",
}


def words_of(lists: Mapping[str, str], languages: Iterable[str]) -> frozenset[str]:
    return frozenset(word for language in languages for word in lists.get(language, "").split())


def filler_words(languages: Iterable[str]) -> frozenset[str]:
    """Return the filler of these languages. Outside English, that is the language's long list of stop words."""
    words: set[str] = set()
    for language in languages:
        if language == "en":
            words.update(_ENGLISH_FILLER.split())
        else:
            import stopwordsiso

            words.update(stopwordsiso.stopwords(language), words_of(_MORE_FILLER, [language]))
    return frozenset(words)
