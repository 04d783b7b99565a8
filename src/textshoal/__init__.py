"""Find the themes in short texts. Names are imported on first use, so that the command starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from textshoal.errors import RepliesNeededError, TextshoalError, TextshoalWarning
from textshoal.version import VERSION

if TYPE_CHECKING:
    from textshoal import metrics
    from textshoal.api.analysis import analyse
    from textshoal.api.clusterer import TextClusterer
    from textshoal.api.loading import load
    from textshoal.api.survey import Survey
    from textshoal.discovery.methods.consensus.estimators import ConsensusClustering, MergeTree
    from textshoal.discovery.methods.gsdmm.estimators import GSDMM, GSDMMPlus
    from textshoal.discovery.methods.guided.estimators import CentroidClassifier, SphericalKMeans
    from textshoal.discovery.methods.guided.weighting import DistributionWeighting
    from textshoal.discovery.methods.narrow.estimators import TermSelector, ThresholdKMeans
    from textshoal.findings.changes import Change
    from textshoal.findings.findings import Findings
    from textshoal.findings.scores import Scores, ThemeScore
    from textshoal.findings.segments import Segment
    from textshoal.findings.waves import Wave, WaveScore
    from textshoal.text.embedding.encoder import SentenceEncoder
    from textshoal.text.vectorizer import TextVectorizer
    from textshoal.themes.results import Assignments, Cluster, Coding, Net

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
    "Net",
    "RepliesNeededError",
    "Scores",
    "Segment",
    "SentenceEncoder",
    "SphericalKMeans",
    "Survey",
    "TermSelector",
    "TextClusterer",
    "TextVectorizer",
    "TextshoalError",
    "TextshoalWarning",
    "ThemeScore",
    "ThresholdKMeans",
    "Wave",
    "WaveScore",
    "analyse",
    "load",
    "metrics",
]

_HOMES = {
    "api.analysis": ("analyse",),
    "findings.changes": ("Change",),
    "findings.findings": ("Findings",),
    "findings.scores": ("Scores", "ThemeScore"),
    "findings.segments": ("Segment",),
    "discovery.methods.consensus.estimators": ("ConsensusClustering", "MergeTree"),
    "discovery.methods.gsdmm.estimators": ("GSDMM", "GSDMMPlus"),
    "discovery.methods.guided.estimators": ("CentroidClassifier", "SphericalKMeans"),
    "discovery.methods.guided.weighting": ("DistributionWeighting",),
    "discovery.methods.narrow.estimators": ("TermSelector", "ThresholdKMeans"),
    "api.clusterer": ("TextClusterer",),
    "api.loading": ("load",),
    "api.survey": ("Survey",),
    "findings.waves": ("Wave", "WaveScore"),
    "themes.results": ("Assignments", "Cluster", "Coding", "Net"),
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
