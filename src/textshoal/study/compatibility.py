"""Earlier formats of the model file, as the present one."""

from typing import Any

import numpy as np

from textshoal.discovery.names.phrases import Phrases
from textshoal.runtime.arrays import Array

_RENAMED = {"steer": "coefficients", "owner": "theme_of", "leaf_base": "cluster_of", "leaf_groups": "group_of"}
_RENAMED |= {"leaf_stability": "part_stability", "leaf_sizes": "tally_weights", "leaf_volume": "totals"}


def from_format_1(header: dict[str, Any], arrays: dict[str, Array]) -> tuple[dict[str, Any], dict[str, Array]]:
    arrays = {_RENAMED.get(name, name).removeprefix("mass_").removeprefix("leaf_"): one for name, one in arrays.items()}
    # A subcluster's texts are counted from the sums of their lengths and of their lengths' inverses, to a few percent.
    entries = arrays["data"] * np.square(arrays["weights"][arrays["indices"]], dtype=np.float64)
    lengths = np.diff(np.append(0, np.cumsum(entries))[arrays["indptr"]])
    arrays |= {"floors": np.zeros_like(arrays["gains"]), "counts": np.sqrt(np.abs(lengths * arrays["totals"]))}
    parts, no_keys = np.arange(len(arrays["totals"]) + 1), np.empty(0, np.uint64)
    arrays |= {"tally_data": np.ones(parts[-1], np.float32), "tally_indices": parts[:-1], "tally_indptr": parts}
    arrays |= {"corrected_keys": no_keys, "corrected_themes": np.empty(0, np.int64), "seen_keys": no_keys}
    none = Phrases()
    arrays |= {"phrase_words": none.words, "phrase_lengths": none.lengths}
    arrays |= {f"phrase_{name}": getattr(none.shares, name) for name in ("data", "indices", "indptr")}
    old, ids = header["findings"], {name: theme for theme, name in header["names"]}
    details = old | {
        "history": [{"clusters": clusters, "moved": moved} for clusters, moved in header["history"]],
        "n_sampled": old.get("sample"),
        "promoted_words": {ids[name]: own for name, own in old.get("promoted_words", {}).items() if name in ids},
        "selected": {"terms": old["selected_terms"], "settings": old["selection"]} if "selection" in old else None,
        "update": old["update"] | {"added": dict(old["update"]["added"])} if "update" in old else None,
    }
    examples = [one | {"subcluster": one["leaf"]} for one in header["examples"]]
    header = header | header["scorer"] | {"details": details, "examples": examples, "names": dict(header["names"])}
    header["analyser"] |= {"rules": 1}
    undecided: dict[str, Any] = {"definitions": {}, "suggested": [], "estimates": {}, "detectors": []}
    undecided |= {"descriptions": {}, "phrases": [], "embed_identity": None}
    return header | undecided | {"multi": False, "is_listed": False, "n_given": 0, "embedding_weight": 0.3}, arrays
