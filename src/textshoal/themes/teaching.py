"""Giving a new fit, or a fitted model, the detectors that coded rows teach."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from textshoal.discovery.classifier import Classifier
from textshoal.discovery.detectors import Detectors
from textshoal.discovery.encoding import Encoded
from textshoal.discovery.new_clusters import with_clusters
from textshoal.discovery.sample import Sample
from textshoal.runtime.arrays import Array, inverse, scale_rows
from textshoal.runtime.progress import warn
from textshoal.runtime.threads import serial_blas
from textshoal.themes.codeframe import Codeframe, Estimate
from textshoal.themes.definitions import Definition
from textshoal.themes.lessons import ENOUGH_ROWS, Learner, check_present
from textshoal.themes.rows import OTHER, RANDOM, SEED, Rows


def first_detectors(rows: Rows, *, kinds: Array, multi: bool, seed: int) -> tuple[Detectors, list[Estimate]]:
    """A theme with only a few picked rows keeps the texts that its name and description give it, too."""
    with serial_blas():
        learner, coded = Learner(rows, kinds, seed), rows.kinds > SEED
        if (rows.kinds == RANDOM).any():
            detectors, check = learner.from_random(multi)
            return replace(detectors, replaces=detectors.clusters), check.estimates
        n_coded = rows.given[coded].sum(axis=0)
        detectors = learner.from_picked(rows.given & (rows.kinds != OTHER)[:, None])
    return replace(detectors, replaces=np.flatnonzero(n_coded >= ENOUGH_ROWS)).take(np.flatnonzero(n_coded)), []


def taught(
    rows: Rows, *, frame: Codeframe, ids: Array, new: Mapping[int, Definition], seed: int, n_jobs: int | None
) -> Codeframe:
    """`ids` are the themes of the rows' columns, the `new` ones among them.

    A random sample decides those themes afresh, unless the model already agrees with it better than that would. Picked
    rows teach only where the model was wrong.
    """
    classifier, coded = frame.classifier, (rows.kinds != OTHER)[:, None]
    with serial_blas():
        learner = Learner(rows, classifier.vocabulary.kinds, seed, _usual_texts(classifier), n_jobs)
        if ((rows.kinds == RANDOM).any()) and (rows.kinds == OTHER).any():
            (detectors, (estimates, agreement)), present = learner.from_random(frame.multi), check_present(rows)
            has_learnt = any(len(one.replaces) for one in classifier.detectors)
            if present.agreement > agreement and not (new or has_learnt):
                return replace(frame, estimates=dict(zip(ids.tolist(), present.estimates, strict=True)))
            replaces = np.unique(classifier.cluster_of[np.isin(frame.theme_of, ids)])
            earlier = (one.take(np.flatnonzero(~np.isin(one.clusters, replaces))) for one in classifier.detectors)
            classifier = replace(classifier, detectors=tuple(one for one in earlier if len(one.clusters)))
            frame = replace(frame, classifier=classifier, estimates=dict(zip(ids.tolist(), estimates, strict=True)))
            return _with_detectors(frame, replace(detectors, replaces=replaces), rows, ids, new, seed)

        # With one theme a text, a move to another theme already takes it from the old one.
        may_remove = (rows.kinds > SEED) & (frame.multi | ~rows.given.any(axis=1))
        targets = np.hstack([coded & rows.given & ~rows.present, may_remove[:, None] & rows.present & ~rows.given])
        if not len(wanted := np.flatnonzero(targets.any(axis=0))):
            return frame
        detectors = replace(learner.from_picked(targets[:, wanted]), clusters=wanted)
        adding, removing = (detectors.take(np.flatnonzero(own)) for own in (wanted < len(ids), wanted >= len(ids)))
        if len(removing.clusters):
            at, parts = np.nonzero(ids[removing.clusters - len(ids), None] == frame.theme_of)
            at, clusters = np.unique([at, classifier.cluster_of[parts]], axis=1)
            removing = replace(removing.take(at), clusters=clusters, removes=True)
            frame = replace(frame, classifier=replace(classifier, detectors=(*classifier.detectors, removing)))
        return _with_detectors(frame, adding, rows, ids, new, seed) if len(adding.clusters) else frame


def warn_of_estimates(frame: Codeframe) -> None:
    if thin := [theme for theme, one in frame.estimates.items() if one.n_coded < ENOUGH_ROWS]:
        warn(
            f"Too thinly coded to count, with under {ENOUGH_ROWS} rows in the random sample: {listed(frame, thin)}; go "
            "by size_low and size_high, or code more rows."
        )
    sizes = dict(zip(frame.ids.tolist(), frame.sizes.tolist(), strict=True))
    if off := [at for at, one in frame.estimates.items() if not one.size_low - 1 < sizes[at] < one.size_high + 1]:
        warn(f"The model's count lies outside the sample's interval for {listed(frame, off)}; quote the interval.")


def listed(frame: Codeframe, themes: list[int]) -> str:
    return ", ".join(repr(frame.names[theme][:80]) for theme in themes[:60]) + " and more" * (len(themes) > 60)


def _usual_texts(classifier: Classifier) -> Encoded:
    """Each subcluster's mean text."""
    sums, embedder, zeros = classifier.sums, classifier.embedder, np.zeros(len(classifier.sums), np.uint8)
    vectors = (sums.vectors * inverse(sums.counts)[:, None] + embedder.centre).astype(np.float32) if embedder else None
    return Encoded(scale_rows(sums.features, inverse(sums.totals)), zeros, zeros, zeros - np.int32(1), vectors)


def _with_detectors(
    frame: Codeframe, detectors: Detectors, rows: Rows, ids: Array, new: Mapping[int, Definition], seed: int
) -> Codeframe:
    """Each detector gives a cluster that lies wholly in its theme. A theme with none gets one, which no score wins."""
    old, themes = frame.classifier, ids[detectors.clusters]
    starts, sizes = (
        np.searchsorted(old.cluster_of, np.arange(old.n_clusters)),
        np.bincount(old.cluster_of, old.sums.counts),
    )
    least, most = (extreme.reduceat(frame.theme_of, starts) for extreme in (np.minimum, np.maximum))
    homes = {least[cluster]: cluster for cluster in np.argsort(sizes, kind="stable") if least[cluster] == most[cluster]}
    lacking = np.flatnonzero(~np.isin(themes, [*homes]))
    homes |= {theme: old.n_clusters + at for at, theme in enumerate(themes[lacking])}

    fired = detectors.take(lacking).margins(rows.texts, old.vocabulary.kinds) > 0
    members = np.where(rows.is_given[:, None], rows.given[:, detectors.clusters[lacking]], fired)
    members[0, ~members.any(axis=0)] = True
    texts, labels = np.nonzero(members)
    sample = Sample(rows.texts.take(texts), np.ones(len(texts)), texts)
    classifier = with_clusters(old, sample, labels, np.random.default_rng(seed))
    detectors = replace(detectors, clusters=np.array([homes[theme] for theme in themes], np.int64))
    classifier = replace(classifier, gains=np.pad(old.gains, (0, len(lacking))), detectors=(*old.detectors, detectors))

    added = themes[lacking][classifier.cluster_of[len(old.sums) :] - old.n_clusters]
    groups = dict(zip(frame.ids.tolist(), frame.groups, strict=True))
    return replace(
        frame,
        classifier=classifier,
        theme_of=np.append(frame.theme_of, added),
        group_of=np.append(frame.group_of, np.array([groups.get(theme, 0) for theme in added], np.int32)),
        part_stability=np.append(frame.part_stability, np.ones(len(added))),
        tally=frame.tally + frame.tally.empty(len(classifier.sums)),
        names=frame.names | {theme: one.name for theme, one in new.items()},
        definitions=frame.definitions | dict(new),
        next_id=frame.next_id + len(new),
    ).grouped_as({theme: one.group or one.name for theme, one in new.items()})
