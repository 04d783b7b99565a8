"""Scores in words, such as "Strongly agree" or "Very poor", and their order."""

import re

from textshoal.tables.cells import name_key
from textshoal.text.words import without_accents

# How good each answer is. Only the order of these numbers matters.
_ANSWERS = {
    -6: "terrible, awful, horrible, never, katastrophal, pesimo, pessimo",
    -2: """disagree, dissatisfied, unsatisfied, unsatisfactory, unhappy, unlikely, bad, poor, difficult, hard, negative,
        no, false, detractor, rarely, seldom, low, worse, unhelpful, unimportant, below average, thumbs down, dislike,
        👎, schlecht, unzufrieden, nein, mauvais, insatisfait, non, malo, mal, insatisfecho, en desacuerdo, ruim""",
    0: """neutral, fair, average, ok, okay, passive, sometimes, medium, undecided, mixed, maybe, same, about the same,
        mittel, teils teils, moyen, neutre, regular, neutro""",
    2: """agree, satisfied, satisfactory, happy, likely, good, easy, positive, yes, true, promoter, often, usually,
        high, better, helpful, important, above average, thumbs up, like, 👍, gut, zufrieden, ja, stimme zu, bon, bien,
        satisfait, oui, d'accord, bueno, satisfecho, de acuerdo, si, bom""",
    5: "great",
    6: "excellent, outstanding, always, ausgezeichnet, excelente",
}
_DEGREES = {
    0.25: "slightly, a little, a bit",
    0.5: "somewhat, fairly, rather, moderately, mostly, partly, partially, tend to, eher, plutot, assez, algo",
    0.75: "quite",
    2: "very, strongly, highly, much, definitely, sehr, tres, muy, muito",
    2.5: "extremely, completely, totally, entirely, voll und ganz, voll, tout a fait, totalmente",
}
_DENIALS = {
    -2.5: "not at all, uberhaupt nicht, gar nicht, pas du tout, nada",
    -1: "not, nicht, pas",
    -0.5: "not very, not so, not too, peu, poco",
}
_MIDDLE = re.compile(r"(?:neither|weder|ni) .*")


def merit_of(cell: str) -> float | None:
    """Place an answer on a scale whose middle is 0, or return None if it is not known."""
    rest = f" {without_accents(name_key(cell)).replace('’', chr(39)).replace('-', ' ').strip('.! ')} "
    if _MIDDLE.fullmatch(rest.strip()):
        return 0
    factor = 1.0
    for table in (_DENIALS, _DEGREES):
        for phrase, value in sorted(_by_phrase(table).items(), key=lambda entry: -len(entry[0])):
            if f" {phrase} " in rest:
                rest = rest.replace(f" {phrase} ", " ")
                factor *= value
                break
    merit = _by_phrase(_ANSWERS).get(rest.strip())
    return None if merit is None else merit * factor


def _by_phrase(table: dict[float, str] | dict[int, str]) -> dict[str, float]:
    return {phrase.strip(): value for value, phrases in table.items() for phrase in phrases.split(",")}
