"""A study's themes and nets as users see them: the records that every table, page and door shows."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textshoal.findings.variables import ModelUse, Overview
from textshoal.runtime.arrays import plain_count
from textshoal.runtime.threads import in_background
from textshoal.study.estimates import Estimate
from textshoal.study.examples import Example
from textshoal.study.sample_evidence import estimate_status
from textshoal.themes.codeframe import Theme
from textshoal.themes.definitions import Definition
from textshoal.themes.importing import as_definition
from textshoal.themes.results import Cluster, Net

if TYPE_CHECKING:
    from textshoal.study.study import Study

LONGEST_TOP_WORD = 100  # characters
ROWS_TO_LABEL = 30


def themes_of(study: "Study") -> list[Cluster]:
    """Describe each theme, but for its examples."""
    with in_background(lambda: study.found_profiles, study.settings.n_jobs):
        sizes = study.sizes.tolist()
    return [_cluster(study, theme, size) for theme, size in zip(study.codeframe.themes, sizes, strict=True)]


def nets_of(study: "Study") -> list[Net]:
    """Describe each group that has any theme, from the largest."""
    nets = []
    for number, members in study.codeframe.members.items():
        size, name = float(study.group_sizes[number]), study.codeframe.groups[number].name
        net = Net(number, name, plain_count(size), size / max(study.base, 1e-9), list(members))
        own = study.estimates.find(members) if study.estimates else None
        nets.append(replace(net, **_interval(own)) if own else net)
    return sorted(nets, key=lambda net: -net.size)


def overview_of(study: "Study") -> Overview:
    """Gather all that the findings need to know of the themes."""
    update = study.model.details.update
    return Overview(
        clusters=study.themes,
        nets=study.nets,
        named_nets=[number for number, group in enumerate(study.codeframe.groups) if group.is_given],
        base=study.base,
        multi=study.model.multi,
        is_weighted=study.is_weighted,
        new=update.new if update else [],
        general=[theme.id for theme in study.codeframe.themes if theme.is_general],
        model_use=_model_use(study),
    )


def drafted_definitions(study: "Study") -> dict[int, Definition]:
    """Return the description and examples that each theme's row in a codeframe has until a person writes others."""
    drafted = {}
    for one in study.clusters:
        top_words = ", ".join(word[:LONGEST_TOP_WORD] for word in one.keywords)
        texts = [" ".join(example.splitlines()).strip() for example in one.examples]
        description = study.codeframe[one.cluster].llm_description or top_words
        drafted[one.cluster] = Definition(one.name, description, examples=texts)
    return drafted


def definitions_of(study: "Study") -> list[Definition]:
    """Return the themes as the rows of a codeframe table."""
    drafted = drafted_definitions(study)
    return [as_definition(theme, study.codeframe, drafted[theme.id]) for theme in study.codeframe.themes]


def rows_to_label(study: "Study") -> list[Example]:
    """Return doubtful rows that stand for many others. After an update they are of several inputs, and mislead."""
    if not study.model.is_guided or study.model.details.update:
        return []
    sizes = study.model.subcluster_sizes
    doubtful = (one for one in study.examples if not one.typical and one.confidence < 1)
    return sorted(doubtful, key=lambda one: -(1 - one.confidence) * sizes[one.subcluster])[:ROWS_TO_LABEL]


def _model_use(study: "Study") -> ModelUse | None:
    decisions = study.model.decisions
    if not decisions.all_llm_labels:
        return None
    return ModelUse(len(decisions.llm_label_by_key), study.model.grade, has_intervals=study.estimates is not None)


def _cluster(study: "Study", theme: Theme, size: float) -> Cluster:
    profiles = study.profiles_of(theme.id)
    at = profiles.place(theme.id)
    # A person's own theme is what they mean by it, however loose.
    is_own = theme.is_defined or theme.id in study.model.details.promoted_words
    cluster = Cluster(
        cluster=theme.id,
        name=theme.name,
        size=plain_count(size),
        share=float(size / max(study.base, 1e-9)),
        keywords=[word.text for word in profiles.top_words[at]],
        examples=[],
        group=theme.group,
        stability=round(float(profiles.stability[at]), 3),
        group_name=study.codeframe.groups[theme.group].name,
        mixed=bool(profiles.is_loose[at]) and not is_own,
        suggested=theme.is_suggested,
        description=theme.description or theme.llm_description,
        estimate=estimate_status(study, theme.id),
        size_is_current=study.sizes_are_current,
        code=theme.code,
    )
    if study.estimates and theme.id in study.estimates.by_theme:
        return _with_estimate(cluster, study.estimates.by_theme[theme.id])
    return cluster


def _interval(one: Estimate) -> dict[str, Any]:
    return {"size_low": math.floor(one.size_low + 1e-6), "size_high": math.ceil(one.size_high - 1e-6)}


def _with_estimate(cluster: Cluster, one: Estimate) -> Cluster:
    return replace(
        cluster,
        **_interval(one),
        precision=None if one.precision is None else round(one.precision, 3),
        recall=None if one.recall is None else round(one.recall, 3),
    )
