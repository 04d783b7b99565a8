"""What only the files of earlier releases need. Nothing here is used for a model that this release fitted.

A model of format 1 or 2 is turned into the entries of format 3 as it is read. It keeps its own steps for deciding a
text's themes until it is next taught, and as its votes until it is taught with the texts that made them.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import Struct, convert, json, structs, to_builtins
from scipy.special import expit

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.methods.linear import damped
from textshoal.discovery.methods.registry import GUIDED_METHOD
from textshoal.discovery.names.phrases import Phrases
from textshoal.runtime.arrays import Array, Matrix, scale_columns, spans, unit_rows
from textshoal.study.counts import Tally
from textshoal.study.estimates import Estimate, Estimates
from textshoal.study.model import Model
from textshoal.study.model_file.entries import COUNTS, DECISIONS, MODEL, PRESENT, Entries
from textshoal.study.rows import Rows
from textshoal.study.seen import Seen
from textshoal.text.non_answers import EMPTY, ORDINARY
from textshoal.themes import codings
from textshoal.themes.codeframe import Codeframe, Group, Theme
from textshoal.themes.codings import Pairs, best_of_each
from textshoal.themes.deciding import with_keywords
from textshoal.themes.decisions import Decisions
from textshoal.themes.keywords import Hits
from textshoal.themes.labels import Label, keys_of
from textshoal.themes.votes import Block, columns_of

KIND_WEIGHTS = np.array([1.0, 0.5, 0.3, 0.3])  # of the kinds of feature, as the detectors were fitted with them


# How format 2 decided a text's themes


@dataclass(frozen=True)
class Detectors:
    """Detectors are linear models that each say whether a whole text has a cluster. Each teaching added a set."""

    clusters: Array
    words: Matrix  # (features at the time, detectors)
    vectors: Array  # (dimensions, detectors)
    intercepts: Array
    replaces: Array  # clusters that only these now give
    removes: bool  # where they fire, they take the cluster away

    def margins(self, texts: Encoded, classifier: Classifier) -> Array:
        """Return log-odds as (texts, detectors). A detector fires above 0."""
        features = damped(texts.features[:, : self.words.shape[0]])
        rows = unit_rows(scale_columns(features, KIND_WEIGHTS[classifier.vocabulary.kinds]))
        margins = (rows @ self.words).toarray() + self.intercepts
        if len(self.vectors) and texts.vectors is not None:
            margins += np.einsum("td,dk->tk", texts.vectors, self.vectors)
        return margins.astype(np.float32)


@dataclass(frozen=True, eq=False)
class ReleasedSteps:
    """The released steps are the classifier's votes, each set of detectors in turn, and then keywords."""

    detectors: tuple[Detectors, ...]
    suggested: Array  # the subclusters that took only the texts with no other theme
    are_votes: bool = False

    def votes(self, block: Block) -> Pairs:
        pairs = self._before_keywords(block)
        return replace(pairs, score=np.where(pairs.is_leftover, pairs.score, np.float32(codings.VOTE)))

    def pairs(self, block: Block, hits: Hits) -> Pairs:
        pairs = self._before_keywords(block)
        pairs = replace(pairs, score=np.where(pairs.is_vote, codings.VOTE, pairs.score))  # no cluster was a leftover
        pairs = with_keywords(block, pairs, hits)
        if block.multi and len(self.suggested):
            is_suggested = np.isin(pairs.subcluster, self.suggested) & (block.theme_of[pairs.subcluster] == pairs.theme)
            is_listed = (pairs.theme >= 0) & ~is_suggested
            pairs = pairs[is_listed | ~np.isin(pairs.row, pairs.row[is_listed])]
        return pairs

    def detects(self, texts: Encoded, classifier: Classifier) -> Array:
        found = np.zeros(len(texts), bool)
        for detectors in self.detectors:
            if not detectors.removes:
                found |= detectors.margins(texts, classifier).max(axis=1) > 0
        return found

    def _before_keywords(self, block: Block) -> Pairs:
        pairs = _votes_by_text(block) if block.multi else block.cluster_votes
        for detectors in self.detectors:
            pairs = _detected(block, pairs, detectors)
        return pairs


def _votes_by_text(block: Block) -> Pairs:
    """A text had each cluster that it holds an anchor word of. With none, it had that of its best clause."""
    scores, classifier, owners = block.scores, block.scores.classifier, block.owners
    clauses, clusters, chances = block.anchored()
    best = best_of_each(
        owners[clauses] * np.int64(classifier.n_clusters) + clusters, scores.by_cluster[clauses, clusters]
    )
    anchored = block.voted(clauses[best], *scores.placed(clauses[best], clusters[best]), chances[best])

    subclusters, fit = scores.placement
    usable = (scores.flags == ORDINARY) & ~block.is_weak
    lacking = np.flatnonzero(usable & ~np.isin(owners, anchored.row))
    others = lacking[best_of_each(owners[lacking], fit[lacking])]
    others = np.union1d(others, np.flatnonzero(usable & (scores.cluster < classifier.n_given)))
    chances = scores.probabilities(classifier.cluster_of)[others, scores.cluster[others]]
    return Pairs.joined([anchored, block.voted(others, subclusters[others], fit[others], chances / 2)])


def _detected(block: Block, pairs: Pairs, detectors: Detectors) -> Pairs:
    classifier = block.scores.classifier
    margins = detectors.margins(block.scores.texts.summed(block.starts), classifier)
    fired = (margins > 0) & (block.flags != EMPTY)[:, None]
    if not (block.multi or detectors.removes):
        fired &= np.arange(margins.shape[1]) == margins.argmax(axis=1, keepdims=True)
        margins -= np.where(fired, 0, margins).max(axis=1, keepdims=True, initial=0)  # the lead over the next
    rows, columns = np.nonzero(fired)
    clusters, own = detectors.clusters[columns], classifier.cluster_of[pairs.subcluster]
    is_stale = np.isin(codings.pair_keys(pairs.row, own), codings.pair_keys(rows, clusters))
    if detectors.removes:
        return pairs[~is_stale]
    is_stale |= np.isin(own, detectors.replaces)
    clauses = rows
    if block.multi:
        owners, clauses = spans(block.starts[rows], block.starts[rows + 1])
        by_clause = detectors.margins(block.scores.texts, classifier)
        clauses = clauses[best_of_each(owners, by_clause[clauses, columns[owners]])]
    else:
        is_stale |= np.isin(pairs.row, rows)
    found = block.voted(clauses, *block.scores.placed(clauses, clusters), expit(margins[rows, columns]))
    return Pairs.joined([pairs[~is_stale], replace(found, score=margins[rows, columns])])


def put_steps(entries: Entries, steps: object) -> list[tuple[bool, int]] | None:
    """Add a model's released steps to a file's arrays. Return whether each set removes, and its number of features."""
    if not isinstance(steps, ReleasedSteps):
        return None
    entries.arrays["suggested_subclusters"] = steps.suggested
    if steps.are_votes:
        entries.arrays["detectors_are_votes"] = np.ones(1, np.int8)
    for number, one in enumerate(steps.detectors):
        entries.put_matrix(f"detectors{number}_", one.words)
        entries.put_fields(f"detectors{number}_", one, ("clusters", "vectors", "intercepts", "replaces"))
    return [(one.removes, one.words.shape[0]) for one in steps.detectors]


def steps_in(entries: Entries, sets: list[tuple[bool, int]] | None, classifier: Classifier) -> ReleasedSteps | None:
    if sets is None:
        return None
    detectors = []
    for number, (removes, n_features) in enumerate(sets):
        prefix = f"detectors{number}_"
        clusters = entries.whole(f"{prefix}clusters", 0, classifier.n_clusters)
        vectors = entries.arrays[f"{prefix}vectors"]
        shapes = (0, len(clusters)), (classifier.dimensions, len(clusters))
        if not len(clusters) or vectors.shape not in shapes or n_features > len(classifier.weights):
            raise ValueError("the detectors do not match the classifier")
        words = entries.matrix(prefix, n_features, len(clusters))
        intercepts = entries.shaped(f"{prefix}intercepts", len(clusters))
        detectors.append(Detectors(clusters, words, vectors, intercepts, entries.arrays[f"{prefix}replaces"], removes))
    suggested = entries.whole("suggested_subclusters", 0, len(classifier.sums))
    return ReleasedSteps(tuple(detectors), suggested, are_votes="detectors_are_votes" in entries.arrays)


def ready_to_learn(model: Model, rows: Rows | None) -> Model:
    """Prepare a model of an earlier release for a learnt layer.

    It stored no corrected text, so only those among the rows can teach again. While any is missing, its detectors stay,
    and the layer takes their verdicts as the classifier's votes. A random sample ends them in any case, since it could
    not grade what they have learnt.
    """
    steps = model.earlier_steps
    assert isinstance(steps, ReleasedSteps)
    if rows:
        model = model.with_texts_from(rows)
    lacking = {label.key for label in model.decisions.taught} - set(model.kept.keys.tolist())
    if steps.detectors and lacking and not model.decisions.sample:
        return replace(model, earlier_steps=replace(steps, are_votes=True))

    # A theme that only detectors gave had closed subclusters of its texts.
    is_closed = model.classifier.gains[model.classifier.cluster_of] == 0
    themes = [
        structs.replace(theme, subclusters=tuple(one for one in theme.subclusters if not is_closed[one]))
        for theme in model.codeframe.themes
    ]
    decisions = model.decisions.with_codeframe(model.codeframe.with_themes(themes))
    return replace(model, decisions=decisions, earlier_steps=None)


def rows_seen(seen: Seen, n_counted: int, keys: Array) -> Array:
    """Say which rows a model has counted.

    Format 2 kept each text's key once, and only the least 150,000 of them, and format 1 kept none. For those, a file
    with as many rows as were counted, and every key that was kept, is taken for the same file.
    """
    if len(seen.keys) >= n_counted:
        return seen.matches(keys)
    if len(keys) == n_counted and np.isin(seen.keys, keys).all():
        return np.ones(len(keys), bool)
    return np.isin(keys, seen.keys)


# The model file


class _Definition(Struct):
    description: str = ""
    keywords: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()


class _Format2(Struct):
    """The fields of format 2's header that format 3 holds otherwise."""

    multi: bool
    n_given: int
    names: dict[int, str]
    group_names: list[str]
    next_id: int
    definitions: dict[int, _Definition]
    descriptions: dict[int, str]
    is_listed: bool
    suggested: list[int]
    estimates: dict[int, Estimate]
    detectors: list[tuple[bool, int]]
    examples: list[dict[str, Any]]
    details: dict[str, Any]


def upgraded(entries: Entries, edits: dict[str, Any] | None = None) -> Entries:
    """Turn the entries of format 1 or 2 into those of format 3. `edits` come from a project of format 1."""
    if entries.headers[MODEL]["format_version"] == 1:
        entries = _from_format_1(entries.headers[MODEL], entries.arrays)
    header, arrays = entries.headers[MODEL], dict(entries.arrays)
    if edits:
        header = header | edits
        arrays |= {"theme_of": np.array(edits["theme_of"]), "group_of": np.array(edits["group_of"])}
    result = Entries({}, arrays)
    old = convert(header, _Format2, str_keys=True)
    n_subclusters = len(arrays["totals"])
    theme_of = result.whole("theme_of", -1, old.next_id)
    codeframe = _codeframe(old, theme_of, result.whole("group_of", 0, len(old.group_names)), arrays["totals"])

    # A correction was a text's key and a subcluster of its theme.
    corrections = zip(
        arrays["corrected_keys"].tolist(), result.whole("corrected_themes", -1, n_subclusters), strict=True
    )
    labels: dict[int, set[int]] = {}
    guides = {}
    for key, subcluster in corrections:
        labels.setdefault(key, set()).add(int(theme_of[subcluster]) if subcluster >= 0 else -1)
        if old.details.get("method") == GUIDED_METHOD and not old.details.get("update") and subcluster >= 0:
            guides[key] = int(arrays["cluster_of"][subcluster])
    decisions = Decisions(
        codeframe, tuple(Label(key, tuple(sorted(own - {-1}))) for key, own in sorted(labels.items()))
    )

    subclusters = np.arange(n_subclusters)
    sets = result.matrix("tally_", len(arrays["tally_weights"]), n_subclusters)
    tally = Tally(sets, arrays["tally_weights"], theme_of, subclusters)
    sizes = tally.sizes(columns_of(theme_of, codeframe.ids), len(codeframe.ids))
    arrays |= {"tally_themes": theme_of, "tally_subclusters": subclusters, "stability": arrays["part_stability"]}
    arrays["subcluster_sizes"] = tally.sizes(subclusters, n_subclusters)
    arrays["suggested_subclusters"] = np.flatnonzero(np.isin(theme_of, old.suggested))

    has_own_steps = old.multi or old.detectors or labels
    n_leftover = len(arrays["gains"]) - old.n_given if old.n_given else 0
    examples = [one | {"theme": int(theme_of[convert(one["subcluster"], int)])} for one in old.examples]
    result.headers[MODEL] = header | {"n_leftover": n_leftover, "n_added": 0, "guides": guides}
    result.headers[DECISIONS] = {
        "decisions": to_builtins(decisions),
        "details": old.details | {"variables": old.details.get("questions", {}), "questions": []},
        "estimates": to_builtins(Estimates(old.estimates, PRESENT, sizes.tolist())) if old.estimates else None,
        "released_steps": old.detectors if has_own_steps else None,
    }
    result.headers[COUNTS] = {"state": PRESENT, "examples": [one for one in examples if one["theme"] >= 0]}
    return result


def _codeframe(old: _Format2, theme_of: Array, group_of: Array, totals: Array) -> Codeframe:
    if sorted(old.names) != np.unique(theme_of[theme_of >= 0]).tolist():
        raise ValueError("the names do not match the themes")
    themes = []
    for theme, name in sorted(old.names.items()):
        written = old.definitions.get(theme, _Definition())
        themes.append(
            Theme(
                id=theme,
                name=name,
                group=int(np.bincount(group_of, (totals + 1e-9) * (theme_of == theme)).argmax()),
                subclusters=tuple(np.flatnonzero(theme_of == theme).tolist()),
                description=written.description,
                llm_description=old.descriptions.get(theme, ""),
                keywords=written.keywords,
                examples=written.examples,
                name_seed=int(keys_of([name])[0]) if theme in old.definitions else None,
                is_suggested=theme in old.suggested,
            )
        )
    # The file does not say who named a group. Ours were lists of words, or the name of the only theme.
    ours = {theme.name for theme in themes}
    groups = tuple(Group(name, is_given=name not in ours and " & " not in name) for name in old.group_names)
    return Codeframe(tuple(themes), groups, old.next_id, old.next_id, old.is_listed)


_RENAMED_IN_FORMAT_2 = {
    "steer": "coefficients",
    "owner": "theme_of",
    "leaf_base": "cluster_of",
    "leaf_groups": "group_of",
    "leaf_stability": "part_stability",
    "leaf_sizes": "tally_weights",
    "leaf_volume": "totals",
}


def _from_format_1(header: dict[str, Any], old: dict[str, Array]) -> Entries:
    """Turn format 1 into format 2. It had no corrections, phrases or floors, and one theme a text."""
    arrays = {
        _RENAMED_IN_FORMAT_2.get(name, name).removeprefix("mass_").removeprefix("leaf_"): old[name] for name in old
    }
    # A subcluster's texts are counted from the sums of their lengths and of their lengths' inverses, to a few percent.
    squares = arrays["data"] * np.square(arrays["weights"][arrays["indices"]], dtype=np.float64)
    lengths = np.diff(np.append(0, np.cumsum(squares))[arrays["indptr"]])
    bounds = np.arange(len(arrays["totals"]) + 1)
    arrays |= {
        "counts": np.sqrt(np.abs(lengths * arrays["totals"])),
        "floors": np.zeros_like(arrays["gains"]),
        "tally_data": np.ones(bounds[-1], np.float32),
        "tally_indices": bounds[:-1],
        "tally_indptr": bounds,
        "corrected_keys": np.empty(0, np.uint64),
        "corrected_themes": np.empty(0, np.int64),
        "seen_keys": np.empty(0, np.uint64),
    }
    entries = Entries({}, arrays)
    entries.put_fields("phrase_", Phrases(), ("words", "lengths"))
    entries.put_matrix("phrase_", Phrases().shares)

    findings = header["findings"]
    ids = {name: theme for theme, name in header["names"]}
    details = findings | {
        "history": [{"clusters": clusters, "moved": moved} for clusters, moved in header["history"]],
        "n_sampled": findings.get("sample"),
        "promoted_words": {ids[name]: own for name, own in findings.get("promoted_words", {}).items() if name in ids},
    }
    if "selection" in findings:
        details["selected"] = {"terms": findings["selected_terms"], "settings": findings["selection"]}
    if "update" in findings:
        details["update"] = findings["update"] | {"added": dict(findings["update"]["added"])}
    entries.headers[MODEL] = header | header["scorer"] | {
        "analyser": header["analyser"] | {"rules": 1},
        "details": details,
        "examples": [one | {"subcluster": one["leaf"]} for one in header["examples"]],
        "names": dict(header["names"]),
        "definitions": {},
        "descriptions": {},
        "suggested": [],
        "estimates": {},
        "detectors": [],
        "phrases": [],
        "embed_identity": None,
        "multi": False,
        "is_listed": False,
        "n_given": 0,
        "embedding_weight": 0.3,
    }  # fmt: skip
    return entries


# The app's project file


class ReleasedStep(Struct):
    """A step of a project of format 1 held a whole model, the edits since, and rows with subclusters for themes."""

    model: str | None = None
    edits: dict[str, Any] | None = None
    unlearnt: dict[int, list[int]] = {}
    moved: dict[int, list[int]] = {}
    sample: list[int] = []
    new: list[int] = []

    def as_themes(self, subclusters_by_row: dict[int, list[int]]) -> dict[int, list[int]]:
        theme_of = (self.edits or {})["theme_of"]
        return {row: sorted({theme_of[one] for one in own} - {-1}) for row, own in subclusters_by_row.items()}


def released_step(state: bytes) -> ReleasedStep | None:
    """Read a step's state, if an earlier release saved it and it has themes."""
    step = json.decode(state, type=ReleasedStep)
    return step if step.model and step.edits else None
