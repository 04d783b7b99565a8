"""Find the themes in short texts. Names are imported on first use, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textshoal.errors import TextshoalError, TextshoalWarning
from textshoal.version import VERSION

if TYPE_CHECKING:
    from textshoal import metrics
    from textshoal.methods.consensus.estimators import ConsensusClustering, MergeTree
    from textshoal.methods.gsdmm.estimators import GSDMM, GSDMMPlus
    from textshoal.methods.guided.estimators import CentroidClassifier, SphericalKMeans
    from textshoal.methods.guided.weighting import DistributionWeighting
    from textshoal.methods.narrow.estimators import TermSelector, ThresholdKMeans
    from textshoal.model.clusterer import TextClusterer, load
    from textshoal.model.model import Assignments, Cluster, Coding
    from textshoal.text.embeddings import SentenceEncoder
    from textshoal.text.vectorizer import TextVectorizer

__version__ = VERSION
__all__ = [
    "GSDMM",
    "Assignments",
    "CentroidClassifier",
    "Cluster",
    "Coding",
    "ConsensusClustering",
    "DistributionWeighting",
    "GSDMMPlus",
    "MergeTree",
    "SentenceEncoder",
    "SphericalKMeans",
    "TermSelector",
    "TextClusterer",
    "TextVectorizer",
    "TextshoalError",
    "TextshoalWarning",
    "ThresholdKMeans",
    "load",
    "metrics",
]

_HOMES = {
    "methods.consensus.estimators": ("ConsensusClustering", "MergeTree"),
    "methods.gsdmm.estimators": ("GSDMM", "GSDMMPlus"),
    "methods.guided.estimators": ("CentroidClassifier", "SphericalKMeans"),
    "methods.guided.weighting": ("DistributionWeighting",),
    "methods.narrow.estimators": ("TermSelector", "ThresholdKMeans"),
    "model.clusterer": ("TextClusterer", "load"),
    "model.model": ("Assignments", "Cluster", "Coding"),
    "text.embeddings": ("SentenceEncoder",),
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
