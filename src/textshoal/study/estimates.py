"""Intervals, precision and recall from a random sample. No row grades a model that has learnt from it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np
from msgspec import Struct, structs

from textshoal.discovery.encoding import Batch, Encoded
from textshoal.runtime.arrays import Array
from textshoal.study.rows import Rows
from textshoal.text.non_answers import EMPTY
from textshoal.themes.codeframe import Codeframe
from textshoal.themes.codings import MODEL
from textshoal.themes.deciding import Coder, decide_block
from textshoal.themes.decisions import Decisions
from textshoal.themes.keywords import find_hits
from textshoal.themes.labels import Label, commonest
from textshoal.themes.lessons import as_table
from textshoal.themes.readings import ReadRows
from textshoal.themes.shares import Readings, Uncoded, estimate_shares
from textshoal.themes.votes import columns_of

ENOUGH_ROWS = 5  # with fewer coded rows, a theme has no precision or recall
CURRENT, OUT_OF_DATE, NOT_CODED_FOR = "current", "out of date", "not coded for"
CARRIED, TOO_THIN = "carried", "too thinly coded"

Members = tuple[int, ...]  # the ids of a net's themes, or of one theme alone


class Estimate(Struct, frozen=True):
    """An estimate is what a random sample of coded rows says of one theme or net."""

    size_low: float
    size_high: float
    precision: float | None
    recall: float | None
    n_coded: int


class Estimates(Struct, frozen=True):
    """Estimates belong to the decisions and the counts that they were worked out for."""

    by_theme: dict[int, Estimate]
    state: str  # of the decisions
    sizes: list[float]
    by_net: list[tuple[Members, Estimate]] = []
    is_carried: bool = False  # they are for other rows than those that the sample was drawn from

    @classmethod
    def of(cls, found: Mapping[Members, Estimate], state: str, sizes: Array, *, is_carried: bool) -> "Estimates":
        by_theme = {members[0]: one for members, one in found.items() if len(members) == 1}
        by_net = [(members, one) for members, one in found.items() if len(members) > 1]
        return cls(by_theme, state, sizes.tolist(), by_net, is_carried)

    def find(self, members: Members) -> Estimate | None:
        return self.by_theme.get(members[0]) if len(members) == 1 else dict(self.by_net).get(members)

    def are_for(self, decisions: Decisions, sizes: Array) -> bool:
        return self.state == decisions.state and len(self.sizes) == len(sizes) and np.allclose(self.sizes, sizes)


@dataclass(frozen=True)
class _HeldOut:
    """What the model makes of some rows without their labels. The tables have a row for each sampled one."""

    found: Array  # by theme
    scores: Array  # by theme and net
    read_scores: Array  # of the other random rows that a language model read
    uncoded: Uncoded
    unguided: Uncoded  # the uncoded rows but for the guides, whose texts led the fit

    def __add__(self, other: "_HeldOut") -> "_HeldOut":
        found, scores = np.vstack([self.found, other.found]), np.vstack([self.scores, other.scores])
        read_scores = np.vstack([self.read_scores, other.read_scores])
        return _HeldOut(found, scores, read_scores, self.uncoded + other.uncoded, self.unguided + other.unguided)

    def with_usual_scores_for_guides(self, is_a_sampled_guide: Array, is_a_read_guide: Array) -> "_HeldOut":
        """Give every row whose text led the fit the usual score, which says nothing of it.

        The uncoded copies of such a text get it too, or the sample's scores would not stand for theirs.
        """
        usual = self.unguided.score_sums / max(self.unguided.weight, 1e-9)
        return replace(
            self,
            scores=np.where(is_a_sampled_guide[:, None], usual, self.scores),
            read_scores=np.where(is_a_read_guide[:, None], usual, self.read_scores),
            uncoded=replace(self.uncoded, score_sums=usual * self.uncoded.weight),
        )


def themes_and_nets(codeframe: Codeframe) -> list[Members]:
    """List all that is estimated: each theme, and then each group of several."""
    return [*((theme,) for theme in codeframe.names), *(own for own in codeframe.members.values() if len(own) > 1)]


def with_nets(table: Array, codeframe: Codeframe) -> Array:
    """Add a column for each net to a table of (rows, themes). A row counts in a net at most once."""
    joins = as_table(themes_and_nets(codeframe)[len(codeframe.ids) :], codeframe.ids).T
    return np.hstack([table, np.minimum(table @ joins.astype(np.float32), 1).astype(table.dtype)])


def estimate(
    rows: Rows, decisions: Decisions, coder: Coder, guides: dict[int, int], others: Array, other_weight: float
) -> dict[Members, Estimate]:
    """Estimate each theme and net that the whole sample was coded for. The sample was drawn from these rows.

    `others` are their counts in earlier rows, which weigh `other_weight` in all. The sample does not speak for
    those, so a theme's count there is taken to lie anywhere between that and its share of these rows.
    """
    sample = sorted(decisions.sample, key=lambda label: label.row)
    codeframe = decisions.codeframe
    ids = codeframe.ids
    is_sampled = np.zeros(len(rows), bool)
    is_sampled[[label.row for label in sample]] = True
    read, is_read = ReadRows.of(decisions), np.zeros(len(rows), bool)
    is_read[read.rows if read else []] = True
    is_a_guide = np.isin(rows.keys, np.array(list(guides), np.uint64))
    columns = map(rows.by_part, (rows.keys, rows.weights, is_sampled, is_read, is_a_guide))
    held_out = reduce(
        add, rows.workers.fetch(_held_out, *rows.parts(coder), *columns, coder=coder, codeframe=codeframe)
    )

    # A text that led the fit has shaped the clusters, which cannot be fitted again without it.
    held_out = held_out.with_usual_scores_for_guides(is_a_guide[is_sampled], is_a_guide[is_read])
    is_fair = ~is_a_guide[is_sampled]
    scores, uncoded = held_out.scores, held_out.uncoded
    given = as_table([label.themes for label in sample], ids)
    truth, weights, readings = with_nets(given, codeframe), rows.weights[is_sampled], None
    if read:
        keys = [label.key for label in sample]
        own = read.readings(keys, scores[:, : len(ids)], held_out.read_scores[:, : len(ids)], ids)
        of_sample, of_others = with_nets(own.of_sample, codeframe), with_nets(own.of_others, codeframe)
        readings = Readings(of_sample, of_others, held_out.read_scores, own.other_weights)
    shares = estimate_shares(truth, scores, weights, uncoded, readings)
    known = weights @ truth
    lows = known + shares.low * uncoded.weight + np.minimum(others, shares.low * other_weight)
    highs = known + shares.high * uncoded.weight + np.maximum(others, shares.high * other_weight)

    found = _with_other_copies(held_out.found, sample, ids)
    found = with_nets(_as_the_uncoded_rows_are(found, sample, decisions, rows.keys[~is_sampled]), codeframe)
    n_right, n_found, n_coded = (table[is_fair].sum(axis=0).tolist() for table in (found * truth, found, truth))

    unsure = not_coded_for(decisions, given, held_out.found, coder.multi)
    estimates = {}
    for at, members in enumerate(themes_and_nets(codeframe)):
        if unsure.intersection(members):
            continue
        precision = recall = None
        if n_coded[at] >= ENOUGH_ROWS:
            precision = n_right[at] / max(n_found[at], 1e-9)
            recall = n_right[at] / n_coded[at]
        estimates[members] = Estimate(float(lows[at]), float(highs[at]), precision, recall, n_coded[at])
    return estimates


def _as_the_uncoded_rows_are(found: Array, sample: list[Label], decisions: Decisions, uncoded_keys: Array) -> Array:
    """Mix our codings of the sample with a language model's, in the shares in which they coded the other rows."""
    if not (decisions.used_llm_labels and len(uncoded_keys)):
        return found
    read = decisions.llm_label_by_key
    share = np.isin(uncoded_keys, np.array(list(read), np.uint64)).mean()
    is_read = np.array([label.key in read for label in sample])
    by_model = as_table([read[one.key].themes if one.key in read else () for one in sample], decisions.codeframe.ids)
    return np.where(is_read[:, None], share * by_model + (1 - share) * found, found)


def _with_other_copies(found: Array, sample: list[Label], ids: Array) -> Array:
    """Give each row that has copies in the sample what it would get if it were left out: the label of those."""
    copies = defaultdict[int, list[Label]](list)
    for label in sample:
        copies[label.key].append(label)
    found = found.copy()
    for at, label in enumerate(sample):
        others = [copy for copy in copies[label.key] if copy is not label]
        if others:
            found[at] = as_table([commonest(others).themes], ids)[0]
    return found


def not_coded_for(decisions: Decisions, truth: Array, found: Array, multi: bool) -> set[int]:
    """Return the themes that the sample cannot speak for.

    With one theme a text, those include a theme whose sampled rows a later theme has since taken.
    """
    codeframe = decisions.codeframe
    unsure = set[int]().union(*(label.unsure for label in decisions.sample))
    if multi:
        return unsure
    for at, label in enumerate(sorted(decisions.sample, key=lambda label: label.row)):
        taken_by = codeframe.ids[found[at]]
        if any(theme in label.unasked and theme >= codeframe.first_later_id for theme in taken_by.tolist()):
            unsure.update(codeframe.ids[truth[at]].tolist())
    return unsure


def _held_out(
    batch: Batch,
    units: Encoded,
    keys: Array,
    weights: Array,
    is_sampled: Array,
    is_read: Array,
    is_a_guide: Array,
    *,
    coder: Coder,
    codeframe: Codeframe,
) -> _HeldOut:
    learnt, ids = coder.learnt, codeframe.ids
    hits = find_hits(batch, coder.rules, coder.classifier.vocabulary.analyser)
    parts = []
    for rows, clauses, block in coder.blocks(units, batch.starts):
        pairs = decide_block(block, hits.within(clauses), coder, keys[rows]).pairs
        found = np.zeros((len(block), len(ids)), bool)
        found[pairs.row, columns_of(pairs.theme, ids)] = True
        scores = found.astype(np.float64)
        if learnt and len(block):  # a score says more than whether it passed
            by_text = np.maximum.reduceat(learnt.scores(block, keys[rows]), block.starts[:-1])
            scores[:, columns_of(learnt.themes[learnt.is_sampled], ids)] = by_text[:, learnt.is_sampled].clip(0, 1)
            ruled = pairs[pairs.source != MODEL]
            scores[ruled.row, columns_of(ruled.theme, ids)] = 1
        scores = with_nets(scores, codeframe)
        is_coded = is_sampled[rows]
        is_uncoded = ~is_coded & (block.flags != EMPTY)
        uncoded = Uncoded.of(scores[is_uncoded], weights[rows][is_uncoded])
        is_unguided = is_uncoded & ~is_a_guide[rows]
        unguided = Uncoded.of(scores[is_unguided], weights[rows][is_unguided])
        parts.append(_HeldOut(found[is_coded], scores[is_coded], scores[is_read[rows]], uncoded, unguided))
    return reduce(add, parts)


def at_least_as_coded(found: dict[Members, Estimate], rows: Rows, decisions: Decisions) -> dict[Members, Estimate]:
    """Raise each interval to the rows that a person has given its themes, in the sample or not."""
    labels = list({label.key: label for label in decisions.taught}.values())
    keys = np.array([label.key for label in labels], np.uint64)
    is_labelled = np.isin(rows.keys, keys)
    order = np.argsort(keys)
    places = order[np.searchsorted(keys, rows.keys[is_labelled], sorter=order)]
    weights = np.bincount(places, rows.weights[is_labelled], len(labels))
    raised = {}
    for members, one in found.items():
        least = float(weights[[not set(members).isdisjoint(label.themes) for label in labels]].sum())
        raised[members] = structs.replace(one, size_low=max(one.size_low, least), size_high=max(one.size_high, least))
    return raised
