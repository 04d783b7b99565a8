"""Warnings about a study's figures."""

from collections.abc import Container, Iterable

from textshoal.discovery.encoding import label_key
from textshoal.runtime.progress import note, warn
from textshoal.study.carrying import ASSUMPTION
from textshoal.study.estimates import ENOUGH_ROWS, NOT_CODED_FOR, OUT_OF_DATE
from textshoal.study.study import Study
from textshoal.text.general import tone_of_name

GIANT_SHARE = 0.5
GIANT_FACTOR = 1.6  # times an even share, where there are only two or three themes
LEAST_MEAN_WEIGHT = 0.1


def warn_of_a_fit(study: Study, given_names: Iterable[str]) -> None:
    """Give every warning that a new study calls for. The `given_names` are those that the user chose."""
    keys = {label_key(name) for name in given_names}
    if 0 < study.rows_in_hand.weights.mean() < LEAST_MEAN_WEIGHT:
        warn("The weights are so small that counts and intervals are rounded to little; scale them to a mean of 1.")
    warn_of_estimates(study)
    warn_of_empty_themes(study, study.codeframe.names)
    _warn_of_one_giant_theme(study)
    warn_of_names_with_a_tone(study, [one.id for one in study.codeframe.themes if label_key(one.name) in keys])


def warn_of_estimates(study: Study) -> None:
    """Say which themes the random sample cannot vouch for."""
    codeframe, estimates = study.codeframe, study.estimates
    warn_of_a_poor_model(study)
    if study.check:
        note(study.check.verdict, is_warning=study.check.has_failed)
    elif any(one.estimate == OUT_OF_DATE for one in study.themes):
        note("The intervals, precision and recall are out of date: they were for other rows, or before a change.")
    if estimates is None:
        return
    uncoded = [one.cluster for one in study.themes if one.estimate == NOT_CODED_FOR and not one.suggested]
    if uncoded:
        warn(
            f"The random sample was not coded for {codeframe.listed(uncoded)} as they now are, so they have no "
            "interval, precision or recall; code its rows again."
        )
    if estimates.is_carried:
        note(ASSUMPTION if study.check else f"{ASSUMPTION} Coding a hundred random rows of these checks that.")
        return
    thin = [theme for theme, one in estimates.by_theme.items() if one.n_coded < ENOUGH_ROWS]
    if thin:
        warn(
            f"Too thinly coded to count, with under {ENOUGH_ROWS} rows in the random sample: {codeframe.listed(thin)}; "
            "go by the interval, or code more rows."
        )
    outside = [one.cluster for one in study.themes if one._is_outside_its_interval]
    if outside:
        warn(
            f"The model's count lies outside the sample's interval for {codeframe.listed(outside)}; quote the interval."
        )
    if study.rows and study.earlier.counts.n_rows:
        note("The sample is of this file alone, so the intervals are wider for the doubt in the earlier rows.")


def warn_of_a_poor_model(study: Study) -> None:
    grade = study.model.grade
    if grade and grade.is_worse:
        warn(
            f"The language model agrees with the sample less than our learner does (an F1 of {grade.model:.2f}, "
            f"against {grade.learner:.2f}), so its labels are set aside; try a stronger one."
        )


def warn_of_empty_themes(study: Study, ids: Container[int]) -> None:
    """Warn of any of these themes that a person defined and that has no text, unless a sample says that it has none."""
    estimated = study.estimates.by_theme if study.estimates else {}
    empty = [
        theme.id
        for theme, size in zip(study.codeframe.themes, study.sizes, strict=True)
        if theme.id in ids and theme.is_defined and not size and not theme.awaits_review and theme.id not in estimated
    ]
    if empty:
        warn_that_no_text_matches(study, empty)


def warn_of_names_with_a_tone(study: Study, ids: Container[int]) -> None:
    """Warn of any of these themes that is named for praise or complaint, since only labels can keep it to that."""
    labelled = {theme for label in study.model.decisions.labels for theme in label.themes}
    general = study.model.classifier.vocabulary.analyser.general
    kinds = set(general.kinds if general else ())
    themes = [one for one in study.codeframe.themes if one.id in ids and one.id not in labelled]
    toned = [one.id for one in themes if tone_of_name(one.name) and kinds.isdisjoint(one.takes)]
    if toned:
        warn(
            f"Texts join a theme by its subject, so these may hold either tone, whatever their names say: "
            f"{study.codeframe.listed(toned)}; name each for its subject, and count its tones with `sentiment`."
        )


def warn_that_no_text_matches(study: Study, ids: list[int]) -> None:
    warn(
        f"No text matches {study.codeframe.listed(ids)}; add keywords or examples in the texts' own words, or `embed`."
    )


def _warn_of_one_giant_theme(study: Study) -> None:
    n_themes = len(study.codeframe.themes)
    share = study.sizes.max() / max(study.base, 1e-9)
    is_expected = study.model.multi or study.codeframe.is_listed or study.estimates
    if n_themes > 1 and share > max(GIANT_SHARE, GIANT_FACTOR / n_themes) and not is_expected:
        warn(
            f"One cluster holds {share:.0%} of the texts; try a larger `n_clusters`, `stop_words` for words that most "
            "texts share, `embed`, or splitting that cluster."
        )
