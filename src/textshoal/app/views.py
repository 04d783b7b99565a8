"""A project and its themes as plain data, for the page."""

from functools import cache
from importlib.util import find_spec

import msgspec

from textshoal.app import answers
from textshoal.app.folder import name_of
from textshoal.app.project import Project
from textshoal.app.step import LEAST_SAMPLE, Step
from textshoal.app.wording import in_the_apps_terms
from textshoal.findings.sentences import described_base
from textshoal.runtime.progress import holding_messages
from textshoal.study import editing
from textshoal.study.project_state import Setup
from textshoal.study.teaching import followers
from textshoal.themes.results import Cluster


def overview(project: Project, question: int = 1) -> answers.Project:
    with project.lock:  # so that a job that has ended is seen with its result
        job, about = _job(project), project.store.about()
        head, step = project.latest()
    state = step.state
    return answers.Project(
        name=name_of(about, state),
        revision=head.revision,
        undo=head.undo,
        redo=head.redo,
        job=job,
        interrupted=None if job else about.running,
        files=[one.name for one in state.files],
        setup=state.setup,
        tried=msgspec.json.decode(about.tried, type=Setup | None),
        first_codeframe=state.first_codeframe.name if state.first_codeframe else None,
        messages=state.messages,
        notes=state.notes,
        can_embed=_is_installed("onnxruntime"),
        can_write_deck=_is_installed("pptx"),
        can_write_spss=_is_installed("pyreadstat"),
        fit=_fit(step.of_question(question)) if step.is_run else None,
    )


def mergers(step: Step, n_themes: int) -> list[answers.Merger]:
    """Say which themes would go into which others, if there were this many."""
    before = step.study.codeframe
    if n_themes >= len(before.themes):
        return []
    with holding_messages():
        heirs = editing.cut(step.study, n_themes).codeframe.heirs
    found: dict[int, answers.Merger] = {}
    for theme in before.themes:
        heir = heirs[theme.id]
        if heir != theme.id:
            merger = found.setdefault(heir, answers.Merger(heir, [], []))
            merger.themes.append(theme.id)
            if theme.former_names or theme.is_defined:
                merger.named.append(theme.id)
    return sorted(found.values(), key=lambda one: not one.named)


@cache
def _is_installed(module: str) -> bool:
    return find_spec(module) is not None


def _job(project: Project) -> answers.Job | None:
    job = project.job
    if job is None:
        return None
    is_running = job.is_running  # read first, so that a job is never seen to have ended without its error
    error = in_the_apps_terms(job.error) if job.error else None
    return answers.Job(job.label, in_the_apps_terms(job.progress), error, is_running)


def _fit(step: Step) -> answers.Fit:
    study, codings = step.study, step.codings
    return answers.Fit(
        question=step.place + 1,
        questions=_questions(step),
        n_rows=len(step.table),
        base=study.base,
        described_base=described_base(study.overview),
        is_weighted=study.is_weighted,
        n_without=int((~codings.has_a_theme).sum()),
        n_silent=int((~codings.is_counted).sum()),
        themes=[_theme(step, one) for one in study.themes],
        nets=study.nets,
        group_sizes=study.group_sizes.tolist(),
        segments={column: one.names for column, one in step.table.segments.items()},
        n_coded=int(codings.is_labelled.sum()),
        n_unlearnt=len(study.model.decisions.pending),
        n_moved=len(step.work.moved_from),
        sample=_sample(step),
    )


def _questions(step: Step) -> list[answers.Question]:
    names, frames = step.studies.questions, step.studies.frames
    questions = []
    for place, name in enumerate(names):
        others = [other for at, other in enumerate(names) if frames[at] == frames[place] and at != place]
        questions.append(answers.Question(name, step.tables[place].corpus.title, others))
    return questions


def _sample(step: Step) -> answers.Sample:
    study, work = step.study, step.work
    is_of_earlier_files = study.model.decisions.sample_source not in (None, step.table.rows.fingerprint)
    return answers.Sample(
        size=len(work.sample),
        next=len(step.coded_sample),
        least=LEAST_SAMPLE,
        again=len(step.to_code_again),
        n_coded=int(step.sample_is_coded.sum()),
        n_skipped=len(step.skipped),
        n_used=len(study.model.decisions.sample),
        is_check=work.is_check,
        can_check=is_of_earlier_files and study.graded_sample is not None,
        verdict=study.check.verdict if study.check else None,
    )


def _theme(step: Step, one: Cluster) -> answers.Theme:
    study = step.study
    return answers.Theme(
        **vars(one),
        rules=list(study.codeframe[one.cluster].keywords),
        is_new=one.cluster in step.work.new,
        is_outside=one._is_outside_its_interval,
        tones=step.analysed.findings.theme_tones.get(one.cluster) if step.setup.sentiment else None,
        n_following=len(followers(study, one.cluster)),
    )
