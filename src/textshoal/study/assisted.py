"""A fit or an update with a language model's help: its codeframe, its labels, or both."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from textshoal.discovery.embedder import Embedder
from textshoal.discovery.encoding import label_key
from textshoal.discovery.settings import Settings
from textshoal.study import cautions
from textshoal.study.fitting import fit
from textshoal.study.given_labels import Answers, Given, spellings_in
from textshoal.study.llm_coding import coded_by_a_model, with_labels_from_elsewhere
from textshoal.study.llm_drafting import drafted_themes, with_drafted_themes
from textshoal.study.rows import Rows
from textshoal.study.study import Study
from textshoal.study.updating import update, with_recounted_update
from textshoal.themes.decisions import LEAST_MODEL_SAMPLE
from textshoal.themes.definitions import Definition

GivenByRow = Mapping[int, Given] | None


def assisted_fit(
    rows: Rows,
    parameters: Mapping[str, Any],
    settings: Settings,
    embedder: Embedder | None,
    table: Sequence[Definition],
    given: GivenByRow,
    model_coded: GivenByRow,
    *,
    tones: bool,
) -> Study:
    """Fit as `fit` does, with whatever help the settings ask for. `model_coded` holds labels from elsewhere."""
    llm = settings.llm
    if not (llm.drafts or llm.codes or model_coded):
        return _checked(fit(rows, parameters, settings, embedder, table, given), table)

    def fit_to(themes: Sequence[Definition], labels: GivenByRow, n_clusters: int | None) -> Study:
        own = Settings.of(parameters, labelled=bool(themes or labels), embedded=embedder is not None)
        own = replace(own, n_clusters=n_clusters)
        awaits_a_sample = len(model_coded or ()) >= LEAST_MODEL_SAMPLE and n_clusters == len(themes) and not llm.drafts
        return fit(rows, parameters, own, embedder, themes, labels, awaits_a_sample)

    n_clusters = settings.n_clusters
    if not table and (model_coded or (given and llm.drafts)):
        table = _named_in([given, model_coded], settings.multi)
    if table and (model_coded or llm.codes) and not (n_clusters or llm.drafts):
        n_clusters = len(table)
    if llm.drafts:
        n_more = None if n_clusters is None else n_clusters - len(table)
        if n_more is None or n_more > 0:
            first = fit_to(table, given, None)
            table = [*table, *drafted_themes(first, llm.desk, llm.about, n_themes=n_more)]
        n_clusters = len(table)
    return _checked(_coded(fit_to(table, given, n_clusters), model_coded, tones), table)


def assisted_update(study: Study, rows: Rows, given: GivenByRow, model_coded: GivenByRow, *, tones: bool) -> Study:
    """Update as `update` does, with whatever help the study's settings ask for."""
    llm = study.settings.llm
    result = updated = update(study, rows, given)
    if llm.drafts:  # its themes are in use, so they stay
        listed = updated.edited(lambda decisions: decisions.with_codeframe(decisions.codeframe.as_listed()))
        result = with_drafted_themes(listed, llm.desk, llm.about)
    if llm.drafts or llm.codes or model_coded:
        result = with_recounted_update(_coded(result, model_coded, tones), updated)
        drafted = result.codeframe.names.keys() - updated.codeframe.names.keys()
        cautions.warn_of_empty_themes(result, drafted)
        cautions.warn_of_names_with_a_tone(result, drafted)
    cautions.warn_of_estimates(result)
    return result


def with_model_labels(study: Study, model_coded: GivenByRow) -> Study:
    if not model_coded:
        return study
    return with_labels_from_elsewhere(study, Answers.of(model_coded, study.model.multi, spellings_in(study.codeframe)))


def _coded(study: Study, model_coded: GivenByRow, tones: bool) -> Study:
    llm = study.settings.llm
    study = with_model_labels(study, model_coded)
    if llm.codes:
        study = coded_by_a_model(study, llm.desk, llm.n_texts, llm.about, tones=tones)
    return study


def _checked(study: Study, table: Sequence[Definition]) -> Study:
    cautions.warn_of_a_fit(study, [row.name for row in table])
    return study


def _named_in(labellings: Sequence[GivenByRow], multi: bool) -> list[Definition]:
    names: dict[str, str] = {}
    for given in filter(None, labellings):
        for name in Answers.of(given, multi, {}).names:
            names.setdefault(label_key(name), name)
    return [Definition(name) for name in names.values()]
