"""A codeframe from a language model, in one request."""

from dataclasses import replace

import numpy as np

from textshoal.discovery.encoding import label_key
from textshoal.discovery.settings import Settings
from textshoal.errors import RepliesNeededError, TextshoalError
from textshoal.llm import prompts
from textshoal.llm.desk import Desk, Request
from textshoal.llm.replies import themes_in
from textshoal.runtime.arrays import mix_bits
from textshoal.runtime.progress import holding_messages, note, warn
from textshoal.study.editing import take_codeframe
from textshoal.study.fitting import fit
from textshoal.study.study import Study
from textshoal.text.privacy import masked
from textshoal.text.tokens import as_string
from textshoal.themes.codeframe_reading.reading import read_codeframe
from textshoal.themes.codings import Codings
from textshoal.themes.definitions import Definition

MOST_PILES, QUOTES_PER_PILE, TOP_WORDS, RANDOM_TEXTS = 50, 4, 8, 150
ATTEMPTS = 3


def drafted_themes(study: Study, desk: Desk, about: str, *, n_themes: int | None = None) -> list[Definition]:
    """Ask for a codeframe for the rows in hand. If the study has one, ask only for the themes that it lacks."""
    known = {label_key(theme.name) for theme in study.codeframe.themes if _is_given(study, theme.id)}
    request = _request(study, about, n_themes)
    if request is None:
        note("Every text has a theme of the codeframe, so the language model is not asked for more.")
        return []
    if desk.server:
        texts = "masked texts" if study.privacy.mask else "texts"
        what = f"our clusters' words and some {texts}" if study.privacy.keep_texts else "our clusters' words"
        note(f"Sending to {desk.server.host}: {what}, in 1 request of about {request.n_tokens:,} tokens.")
    n_unusable = 0
    for _ in range(ATTEMPTS):
        try:
            (reply,) = desk.replies([replace(request, stem=f"draft-again-{n_unusable}") if n_unusable else request])
        except RepliesNeededError:
            if n_unusable:
                warn("That reply holds no table of themes. Paste the prompt in a new chat, and bring the whole reply.")
            raise
        rows = themes_in(masked(reply) if reply and study.privacy.mask else reply or "")
        if rows:
            themes = read_codeframe(rows)
            return [theme for theme in themes if label_key(theme.name) not in known][:n_themes]
        if reply is not None:
            n_unusable += 1
    cause = desk.failure or "gave no table with the columns name, group and description"
    raise TextshoalError(f"The language model {cause}; {desk.remedy}.")


def with_drafted_themes(study: Study, desk: Desk, about: str, *, review: bool = False) -> Study:
    """Put a language model's codeframe in the place of a fitted study's found themes, or beside its given ones."""
    themes = drafted_themes(study, desk, about)
    if not themes:
        return study
    given = [Definition(theme.name) for theme in study.codeframe.themes if _is_given(study, theme.id)]
    note(
        f"The language model wrote {len(themes)} themes. Texts join them by their words, so read each theme's texts; "
        "having it code some texts makes them much better."
    )
    if study.codeframe.is_listed:
        return take_codeframe(study, [*given, *themes], review=review)
    with holding_messages():  # they would speak of a table that the user never gave
        if given or study.model.decisions.labels:
            return take_codeframe(study, [*given, *themes], only=True)
        embedder = study.model.classifier.embedder  # nobody has worked on the themes, so a new fit loses nothing
        settings = Settings.of(study.parameters, labelled=True, embedded=embedder is not None)
        return fit(study.rows_in_hand, study.parameters, replace(settings, n_clusters=len(themes)), embedder, themes)


def _is_given(study: Study, theme: int) -> bool:
    """Say whether a theme is a person's: one of their codeframe, or one that they have named, defined or coded."""
    one = study.codeframe[theme]
    if study.codeframe.is_listed:
        return not one.is_suggested
    is_coded = any(theme in label.themes for label in study.model.decisions.by_people)
    is_own = bool(one.former_names or one.description or one.keywords or one.seeds)
    return is_coded or is_own or "non_answer" in one.takes


def _request(study: Study, about: str, n_themes: int | None) -> Request | None:
    rows = study.rows_in_hand
    given = [theme for theme in study.codeframe.themes if _is_given(study, theme.id)]
    ids = [theme.id for theme in given]
    is_open = np.concatenate(list(rows.workers.fetch(_lacking, study.codings, themes=ids)))
    if not is_open.any():
        return None
    found = sorted((one for one in study.clusters if one.cluster not in ids), key=lambda one: -one.size)
    piles = [prompts.Pile(one.size, one.keywords[:TOP_WORDS], one.examples[:QUOTES_PER_PILE]) for one in found]

    lots = mix_bits(np.arange(len(rows), dtype=np.uint64) + np.uint64(study.settings.seed))
    drawn = np.flatnonzero(is_open)[np.argsort(lots[is_open])[:RANDOM_TEXTS]]
    shown = (study.privacy.shown(as_string(text)) for text in rows.texts_at(sorted(drawn.tolist())))
    texts = list(dict.fromkeys(text for text in shown if text))
    known = [prompts.Subject(one.name, one.description) for one in given if "non_answer" not in one.takes]
    return prompts.drafting(piles[:MOST_PILES], texts, known, about, n_themes)


def _lacking(codings: Codings, *, themes: list[int]) -> np.ndarray:
    """Say which rows say something, and have none of these themes."""
    pairs = codings.pairs[np.isin(codings.pairs.theme, themes)]
    return codings.is_counted & (np.bincount(pairs.row, minlength=len(codings)) == 0)
