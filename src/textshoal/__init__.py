"""Find the themes in short texts. Names are imported on first use, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textshoal.errors import TextshoalError, TextshoalWarning
from textshoal.version import VERSION

if TYPE_CHECKING:
    from textshoal import metrics
    from textshoal.analysis.api import analyse
    from textshoal.analysis.changes import Change
    from textshoal.analysis.findings import Findings
    from textshoal.analysis.scores import Scores, ThemeScore
    from textshoal.analysis.segments import Segment
    from textshoal.methods.consensus.estimators import ConsensusClustering, MergeTree
    from textshoal.methods.gsdmm.estimators import GSDMM, GSDMMPlus
    from textshoal.methods.guided.estimators import CentroidClassifier, SphericalKMeans
    from textshoal.methods.guided.weighting import DistributionWeighting
    from textshoal.methods.narrow.estimators import TermSelector, ThresholdKMeans
    from textshoal.model.clusterer import TextClusterer, load
    from textshoal.model.model import Assignments, Cluster, Coding
    from textshoal.text.embedding.encoder import SentenceEncoder
    from textshoal.text.vectorizer import TextVectorizer

__version__ = VERSION
__all__ = [
    "GSDMM",
    "Assignments",
    "CentroidClassifier",
    "Change",
    "Cluster",
    "Coding",
    "ConsensusClustering",
    "DistributionWeighting",
    "Findings",
    "GSDMMPlus",
    "MergeTree",
    "Scores",
    "Segment",
    "SentenceEncoder",
    "SphericalKMeans",
    "TermSelector",
    "TextClusterer",
    "TextVectorizer",
    "TextshoalError",
    "TextshoalWarning",
    "ThemeScore",
    "ThresholdKMeans",
    "analyse",
    "load",
    "metrics",
]

_HOMES = {
    "analysis.api": ("analyse",),
    "analysis.changes": ("Change",),
    "analysis.findings": ("Findings",),
    "analysis.scores": ("Scores", "ThemeScore"),
    "analysis.segments": ("Segment",),
    "methods.consensus.estimators": ("ConsensusClustering", "MergeTree"),
    "methods.gsdmm.estimators": ("GSDMM", "GSDMMPlus"),
    "methods.guided.estimators": ("CentroidClassifier", "SphericalKMeans"),
    "methods.guided.weighting": ("DistributionWeighting",),
    "methods.narrow.estimators": ("TermSelector", "ThresholdKMeans"),
    "model.clusterer": ("TextClusterer", "load"),
    "model.model": ("Assignments", "Cluster", "Coding"),
    "text.embedding.encoder": ("SentenceEncoder",),
    "text.vectorizer": ("TextVectorizer",),
}


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("textshoal.metrics")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"textshoal.{module}"), name)
    raise AttributeError(f"module 'textshoal' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
