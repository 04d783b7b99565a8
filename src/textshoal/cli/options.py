"""The options that commands share. Each docstring is that option's help."""

from dataclasses import asdict, dataclass, field, make_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from textshoal.discovery.methods.registry import DEFAULT_METHOD, all_methods, all_options
from textshoal.study.requests import Request

_MAIN, _LABELS, _LLM, _COLUMNS, _READING, _OUTPUT, _WORDS, _METHODS, _RUNNING = (
    Group.create_ordered(name)
    for name in (
        "Clustering",
        "Labels",
        "Language model",
        "Columns",
        "Reading",
        "Output",
        "Words",
        "Methods",
        "Running",
    )
)
_PARAMETERS = (
    "draw",
    "examples",
    "llm_url",
    "llm_model",
    "count_non_answers",
    "missing",
    "min_confidence",
)  # the shared options that are also parameters of a fit
Files = Annotated[
    str,
    Parameter(
        help='CSV, TSV, Excel, JSON, Parquet or text files, a folder, or "-" for standard input.',
    ),
]
OutputFolder = Annotated[Path, Parameter(name=["--output", "-o"], help="The folder for the results.", group=_OUTPUT)]


@Parameter(name="*", group=_READING)
@dataclass(frozen=True)
class Reading:
    encoding: str | None = None
    """Such as utf-8 or cp1252. Detected if left out."""
    delimiter: str | None = None
    """One character, "tab", or "none" for a single column. Detected if left out."""
    header_row: int | None = None
    """The row of column names, from 1; 0 if there is none. Detected if left out."""
    sheet: str | None = None
    """A workbook's sheet. The default is the visible one with the most rows."""
    no_quotes: bool = False
    """Read quotation marks as plain text."""

    def as_options(self) -> dict[str, Any]:
        options = asdict(self)
        return {"quotes": not options.pop("no_quotes"), **options}


@Parameter(name="*", group=_LABELS)
@dataclass(frozen=True)
class Labelling:
    labels: list[str] = field(default_factory=list)
    """A column with a theme's name or code on a few rows, (none) on a row that has no theme, and blanks elsewhere.
    Repeat it for codes in several columns, or for a column of 0 and 1 for each theme."""
    label_kind: Literal["picked", "random"] = "picked"
    """How those rows were chosen. A random sample also gives counts with intervals."""
    coded: list[str] = field(default_factory=list)
    """A label_sample table from --draw, with its label column filled in. May be repeated."""
    llm_draft: Annotated[bool, Parameter(group=_LLM)] = False
    """Have a language model write the codeframe, in one request. Given one, it adds only what is lacking."""
    llm_code: Annotated[str | None, Parameter(group=_LLM)] = None
    """How many distinct texts a language model reads and codes, or "all". Our learner codes the rest."""
    about: Annotated[str | None, Parameter(group=_LLM)] = None
    """A sentence for the language model on what the texts are, and what the analysis is for."""
    llm_folder: Annotated[Path | None, Parameter(group=_LLM)] = None
    """Where each prompt and reply is kept; by default llm in the output folder. With no --llm-url, you paste each
    prompt into a chat, save its reply there, and run the same command again."""
    model_coded: Annotated[list[str], Parameter(group=_LLM)] = field(default_factory=list)
    """Random rows that a language model coded elsewhere, in the form that --coded takes. May be repeated."""

    def parameters(self, output: Path) -> dict[str, Any]:
        """Return those that are parameters of `TextClusterer`."""
        count = self.llm_code and self.llm_code.strip().lower().replace(",", "")
        is_asked = self.llm_draft or self.llm_code is not None
        return {
            "llm_draft": self.llm_draft,
            "llm_code": int(count) if count and count.isdecimal() else count,
            "about": self.about,
            "llm_folder": self.llm_folder or (output / "llm" if is_asked else None),
        }


@Parameter(name="*", group=_COLUMNS)
@dataclass(frozen=True)
class Shared:
    text: list[str] = field(default_factory=list)
    """The column of texts, or a nested field such as body.text. Repeat it to join columns, or for files that name it
    differently. Not needed where one column is the obvious choice."""
    question: list[str] = field(default_factory=list)
    """The column of an open question, which has its own themes and base. May be repeated."""
    wave: str | None = None
    """A column of waves: gives each theme's change from one to the next. source_file takes each file as a wave."""
    id: str | None = None
    """A column that identifies each row. It is shown with quotes, and a row that comes again is counted once."""
    missing: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    """Codes that mean no answer, joined by commas, such as -99,98."""
    weight: str | None = None
    """A column that says how many times each row counts in sizes and shares."""
    weight_kind: Literal["survey", "count"] | None = None
    """Whether those are survey weights, which is the default, or count identical rows. It matters to what is beyond
    chance."""
    date: str | None = None
    """A column of dates: finds rises, falls and spikes."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """Whether the day, the month or the year comes first, where the dates leave it open."""
    by: list[str] = field(default_factory=list)
    """A column of segments: finds where they differ. May be repeated. source_file compares the files."""
    score: str | None = None
    """A column of ratings: gives each theme's mean, and its impact on the overall score."""
    score_best: Literal["high", "low"] | None = None
    """Which end of that scale is good. The default is high."""
    sentiment: bool = False
    """Give each text and theme a tone. Outside English, it needs --score or labels such as "Food (-)" to learn from."""
    count_non_answers: Annotated[bool | None, Parameter(group=_OUTPUT)] = None
    """Make a theme of answers such as "n/a" and "don't know", so that they are in the base."""
    format: Annotated[Literal["csv", "xlsx", "jsonl", "parquet", "sav"], Parameter(group=_OUTPUT)] = "csv"
    """The format of the tables. With sav, the rows are an SPSS file, beside the tables as CSV."""
    deck: Annotated[bool, Parameter(group=_OUTPUT)] = False
    """Write deck.pptx: slides with charts that PowerPoint can edit."""
    deck_template: Annotated[Path | None, Parameter(group=_OUTPUT)] = None
    """A .pptx or .potx file whose design the deck takes. Implies --deck."""
    min_confidence: Annotated[float | None, Parameter(group=_OUTPUT)] = None
    """Leave a text uncoded unless its theme has this confidence, from 0 to 1."""
    no_escape: Annotated[bool, Parameter(group=_OUTPUT)] = False
    """Do not put an apostrophe before CSV cells that a spreadsheet would run as formulas."""
    reject_weak: Annotated[bool, Parameter(group=_OUTPUT)] = False
    """Give texts that fit their theme only weakly the cluster -1, and leave them out of the counts."""
    draw: Annotated[int | None, Parameter(group=_OUTPUT)] = None
    """Draw this many rows at random, for you to code and give to --coded."""
    examples: Annotated[int | None, Parameter(group=_OUTPUT)] = None
    """How many example texts each theme gets. The default is 5, or the model's own number."""
    llm_url: Annotated[str | None, Parameter(group=_LLM)] = None
    """A server of the OpenAI protocol, for --llm-draft and --llm-code. Without the first, it names the themes that
    this run finds. A key is taken from OPENAI_API_KEY."""
    llm_model: Annotated[str | None, Parameter(group=_LLM)] = None
    """The model to ask there."""
    jobs: Annotated[int | None, Parameter(group=_RUNNING)] = None
    """How many cores to use. The default is all; the result does not depend on it."""
    scheduler: Annotated[str | None, Parameter(group=_RUNNING)] = None
    """The address of a Dask scheduler, whose workers then do the work."""
    quiet: Annotated[bool, Parameter(alias="-q", group=_RUNNING)] = False
    """Show only warnings and errors."""

    def request(self, files: tuple[str, ...], output: Path, reading: Reading, labelling: Labelling) -> Request:
        given = {name: getattr(self, name) for name in _PARAMETERS} | labelling.parameters(output)
        return Request(
            files=list(files),
            output=output,
            text=self.text,
            labels=labelling.labels,
            questions=self.question,
            wave=self.wave,
            id=self.id,
            deck=self.deck or self.deck_template is not None,
            deck_template=self.deck_template,
            weight=self.weight,
            weight_kind=self.weight_kind,
            date=self.date,
            date_order=self.date_order,
            by=self.by,
            score=self.score,
            score_best=self.score_best,
            sentiment=self.sentiment,
            format=self.format,
            escape=not self.no_escape,
            scheduler=self.scheduler,
            n_jobs=self.jobs,
            reading=reading.as_options(),
            reject_weak=self.reject_weak,
            label_kind=labelling.label_kind,
            coded=labelling.coded,
            model_coded=labelling.model_coded,
            parameters={name: value for name, value in given.items() if value is not None},
        )


MethodName: Any = Literal[tuple(all_methods())]
MethodOptions: Any = make_dataclass(
    "MethodOptions",
    [
        (name, Annotated[one.type, Parameter(help=one.help, group=_METHODS)], one.default)
        for name, one in all_options().items()
    ],
    frozen=True,
)


@Parameter(name="*", group=_MAIN)
@dataclass(frozen=True)
class Fitting(MethodOptions):
    clusters: Annotated[str, Parameter(alias="-k", allow_leading_hyphen=True)] = "auto"
    """The number of clusters, or "auto"."""
    method: MethodName = DEFAULT_METHOD
    """The default suits almost everything."""
    multi: bool = False
    """Give a text every theme that it raises, or none."""
    codeframe: str | None = None
    """A table of the themes to code to: name, and if wanted description, keywords, examples and group."""
    same_themes: list[str] = field(default_factory=list)
    """Questions that share one codeframe, joined by commas: by their columns, or their numbers from 1."""
    keep_ids: bool = False
    """Give each theme whose label or code is a whole number that number for its id."""
    embed: bool = False
    """Use sentence embeddings beside the words: slower, and usually more accurate."""
    embed_model: str | None = None
    """A sentence model, by its Hugging Face name or its folder. Implies --embed."""
    embed_backend: Literal["onnx", "sentence-transformers"] = "onnx"
    """What runs that model. The second takes any model of that library, and needs torch."""
    min_size: int = 1
    """The fewest texts that a cluster may have."""
    seed: int = 0
    """The same seed gives the same result."""
    mask: Annotated[bool, Parameter(group=_OUTPUT)] = False
    """Hide e-mail addresses and long numbers in the report, the model and the clusters table."""
    no_texts: Annotated[bool, Parameter(group=_OUTPUT)] = False
    """Leave the texts out of the report, the model and the clusters table. Their words remain."""
    language: Annotated[str | None, Parameter(group=_WORDS)] = None
    """A code such as de, or several: en,fr. Detected if left out."""
    stop_words: Annotated[list[str], Parameter(group=_WORDS)] = field(default_factory=list)
    """More words to ignore: a comma-separated list, or a file of them."""
    keep_stop_words: Annotated[bool, Parameter(group=_WORDS)] = False
    """Treat the language's function words like any others."""
    keep_boilerplate: Annotated[bool, Parameter(group=_WORDS)] = False
    """Read signatures, quoted replies and other recurring blocks as part of the texts."""
    pretokenized: Annotated[bool, Parameter(group=_WORDS)] = False
    """Split at spaces and take the words as they are."""
    normalise: Annotated[Literal["stem", "lemma", "none"], Parameter(group=_WORDS)] = "stem"
    """How forms of one word are joined."""
    min_df: Annotated[int | None, Parameter(group=_WORDS)] = None
    """The fewest texts that a word must be in. The default is 1."""
    min_length: Annotated[int, Parameter(group=_WORDS)] = 1
    """The fewest characters in a word."""
    max_length: Annotated[int | None, Parameter(group=_WORDS)] = None
    """The most characters in a word."""
    sample_size: Annotated[int | None, Parameter(group=_RUNNING)] = None
    """The most texts to find the clusters in (150,000, or 50,000 with --embed). Every row is still assigned."""

    def parameters(self) -> dict[str, Any]:
        """As `TextClusterer` takes them, but with the stop words still as they were typed."""
        given = asdict(self)
        del given["same_themes"]
        clusters = given.pop("clusters").strip().lower()
        renamed = {"random_state": given.pop("seed"), "keep_texts": not given.pop("no_texts")}
        return {"n_clusters": int(clusters) if clusters.isdecimal() else clusters, **renamed, **given}


# Each Python parameter's flag.
FLAGS = {name: f"--{name.replace('_', '-')}" for name in (*Fitting.__dataclass_fields__, *_PARAMETERS)}
FLAGS |= {"n_clusters": "-k", "y": "--labels", "random_state": "--seed", "n_jobs": "--jobs"}
FLAGS |= {"score_best": "--score-best", "question": "--question", "date": "--date", "format": "--format"}
FLAGS |= {"id": "--id", "wave": "--wave", "score": "--score", "sentiment": "--sentiment", "keep_texts": "--no-texts"}
FLAGS |= {"llm_draft": "--llm-draft", "llm_code": "--llm-code", "llm_folder": "--llm-folder"}
