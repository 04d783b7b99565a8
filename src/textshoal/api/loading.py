"""Opening a saved model in Python."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from textshoal.api.clusterer import TextClusterer
from textshoal.api.survey import Survey
from textshoal.study.model_file.survey import read_studies
from textshoal.study.study import Study


def load(path: str | PathLike[str], *, embed: Any = None) -> Any:
    """Open a saved model.

    Parameters
    ----------
    path : str or path
        A file of `save` or the command, from this release or an earlier one.
    embed : encoder, optional
        Needed if the model was fitted with one of your own, or its folder has moved.

    Returns
    -------
    TextClusterer or Survey
        The latter if the model was fitted on questions.

    Examples
    --------
    >>> from textshoal import TextClusterer
    >>> texts = ["I lost my card", "my card was stolen", "the refund is late", "still no refund"]
    >>> TextClusterer(2).fit(texts).save("themes.shoal")
    >>> load("themes.shoal").n_clusters_
    2
    """
    saved = read_studies(Path(path))
    saved = replace(saved, studies=[_with_encoder(study, embed) for study in saved.studies])
    if saved.questions:
        return Survey._of(saved)
    return TextClusterer._of(saved.studies[0])


def _with_encoder(study: Study, encoder: Any) -> Study:
    classifier = study.model.classifier
    if not classifier.embedder or encoder is None:
        return study
    classifier = replace(classifier, embedder=replace(classifier.embedder, encoder=encoder))
    return replace(study, model=replace(study.model, classifier=classifier))
