"""The command line: options in, library call, output."""

import atexit
import gc
import logging
import os
import re
import signal
import sys
from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_args, is_typeddict

import typer
from typer import Argument, Option

import pivots

app = typer.Typer(
    help="Translate image captions better by consulting the captions of similar pictures.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def value(kind: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=kind, help=text, show_default=False)


def flag(name: str, text: str) -> Any:
    return Option(name, help=text)


def command(function: Callable[..., None]) -> None:
    """Register a command. A parameter that is a TypedDict stands for its fields, which are options of several."""
    declared = signature(function).parameters.values()
    groups = {p.name: p.annotation.__annotations__ for p in declared if is_typeddict(p.annotation)}
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in declared if p.name not in groups]
    for name, annotation in (field for fields in groups.values() for field in fields.items()):
        kind, _, *stated = get_args(annotation)  # a default may follow the option
        unset = stated[0] if stated else False if kind is bool else None
        parameters.append(Parameter(name, Parameter.KEYWORD_ONLY, default=unset, annotation=annotation))

    def run(**values: object) -> None:
        grouped = {group: {name: values.pop(name) for name in fields} for group, fields in groups.items()}
        function(**grouped, **values)

    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app.command(function.__name__, help=function.__doc__)(run)


TARGET = value("TARGET", "A folder, or http(s)://host:port/name for Elasticsearch.")
TARGET_LANGUAGE = value("CODE", "Without an index, or to refine its own: pt-BR.")
OVERWRITE = flag("--overwrite", "Replace a table that pivots did not write, or that was changed since.")


class Cluster(TypedDict):
    es_api_key: Annotated[str | None, value("KEY", "Elasticsearch API key. Safer in PIVOTS_ES_API_KEY.")]
    es_user: Annotated[str | None, value("NAME", "Elasticsearch user, or PIVOTS_ES_USER.")]
    es_password: Annotated[str | None, value("TEXT", "That user's password. Safer in PIVOTS_ES_PASSWORD.")]
    es_ca: Annotated[Path | None, value("PEM", "The cluster's CA certificate, or PIVOTS_ES_CA.")]


class Layout(TypedDict):
    shards: Annotated[int | None, Option(min=1, metavar="N", help="Elasticsearch shards.")]
    replicas: Annotated[int | None, Option(min=0, metavar="N", help="Elasticsearch replicas.")]
    approximate: Annotated[
        bool | None, Option("--approximate/--exact", help="On Elasticsearch, find near pictures through a graph.")
    ]


class Pictures(TypedDict):
    images: Annotated[list[Path] | None, value("DIR", "The folder of the picture files. Repeatable.")]
    vectors: Annotated[Path | None, value("NPZ", "Image vectors: names, vectors and optionally encoder.")]
    encoder: Annotated[str | None, value("NAME", "A Hugging Face or timm model, its folder, or box-offsets.")]
    instances: Annotated[list[Path] | None, value("JSON", "COCO instances, for categories. Repeatable.")]
    detect: Annotated[bool, flag("--detect", "Let an object detector label pictures without categories.")]
    device: Annotated[str | None, value("NAME", "Where models run: auto, cpu, cuda, cuda:N or mps.")]


class NamedPictures(Pictures):
    fetch: Annotated[bool, flag("--fetch", "Download pictures that are named by an address.")]
    fetch_private: Annotated[bool, flag("--fetch-private", "The same, from private addresses too.")]


class Intake(NamedPictures):
    source_language: Annotated[str | None, value("CODE", "That of --source-column, or of a TMX file's sources.")]
    exclude: Annotated[list[Path] | None, value("TXT", "Pictures to keep out, a name per line.")]
    vector_column: Annotated[str | None, value("FIELD", "The field of image vectors in an index that is read.")]


class ColumnNames(TypedDict):
    caption_column: Annotated[list[str] | None, value("NAME", "A table's column of captions. Repeatable.")]
    image_column: Annotated[str | None, value("NAME", "A table's column of picture names.")]
    category_column: Annotated[str | None, value("NAME", "A table's column of categories.")]
    sheet: Annotated[str | None, value("NAME", "A workbook's sheet; else the first with captions.")]


SourceColumns = Annotated[list[str] | None, value("NAME", "What a --caption-column translates. Repeatable.")]


class Files(TypedDict):
    source: Annotated[Path | None, value("TXT", "The source captions, one per line.")]
    image_list: Annotated[Path | None, value("TXT", "The picture of each segment, a name per line.")]
    nbest: Annotated[Path | None, value("FILE", "N-best lists, plain or gzipped, instead of a model.")]


class Decoding(TypedDict):
    model: Annotated[str | None, value("NAME", "A translation model or its folder; else one for the pair.")]
    source_language: Annotated[str | None, value("CODE", "Such as de; guessed by default.")]
    beam: Annotated[int | None, value("N", "Hypotheses that the model gives for each caption.")]
    mvn: Annotated[int | None, value("N", "For a trained model: most vacancies; 0 is monotone.")]
    mvd: Annotated[int | None, value("N", "For a trained model: greatest vacancy distance.")]
    proposals: Annotated[bool, Option(help="Let the pivots propose hypotheses to the model."), True]
    dictionary: Annotated[list[Path] | None, value("FILE", "Word pairs, instead of FreeDict's. Repeatable.")]
    glossary: Annotated[Path | None, value("FILE", "A table of terms, whose header names their languages.")]
    bilingual: Annotated[Path | None, value("DIR", "A folder from `pivots train`, for its features.")]


class Reranking(TypedDict):
    method: Annotated[str | None, value("NAME", "decoder, txt, cnn, hca, fast or full (the default).")]
    weights: Annotated[Path | None, value("JSON", "A file from `pivots tune`, with its method.")]
    feature: Annotated[list[str] | None, value("MODULE:FUNCTION", "A feature of your own. Repeatable.")]
    lm: Annotated[list[Path] | None, value("ARPA", "A language model of your own. Repeatable.")]
    sentence_encoder: Annotated[str | None, value("NAME", "Instead of LaBSE, or its folder.")]
    idf: Annotated[Path | None, value("TXT", "General text to take IDF from, a sentence per line.")]
    kn: Annotated[int | None, value("N", "Hypotheses whose words make the query; 0 for all.")]
    km: Annotated[int | None, value("N", "Pivots per segment.")]
    kr: Annotated[int | None, value("N", "Hypotheses to choose among; 0 for all.")]
    neighbours: Annotated[int | None, value("N", "Nearest pictures whose captions count; 0 for all.")]
    cutoff: Annotated[float | None, value("D", "Only pictures nearer than this count.")]


class Outputs(TypedDict):
    explain: Annotated[Path | None, value("JSONL", "Write each segment's pivots and features.")]
    nbest_out: Annotated[Path | None, value("FILE", "Write the reranked lists in Moses' format.")]
    report: Annotated[Path | None, value("HTML", "Write a page that shows why each was chosen.")]
    run: Annotated[str | None, value("NAME", "Write the same to the index's cluster, under this name.")]
    shown_pivots: Annotated[int | None, value("N", "Pivots per segment in those two; 10 by default.")]
    overwrite: Annotated[bool, OVERWRITE]


class Scoring(TypedDict):
    lowercase: Annotated[bool, flag("--lowercase", "Ignore case when scoring.")]
    tokenize: Annotated[str | None, value("NAME", "sacrebleu's tokenizer: 13a, intl, zh, char, none...")]


class TranslatorOptions(Decoding, NamedPictures, Reranking):
    index: Annotated[str | None, TARGET]
    target_language: Annotated[str | None, TARGET_LANGUAGE]


def elastic(cluster: Cluster, layout: Layout | None = None) -> "pivots.ElasticOptions":
    options = pivots.ElasticOptions(cluster["es_api_key"], cluster["es_user"], cluster["es_password"], cluster["es_ca"])
    return options.laid_out(**layout) if layout else options


def columns(names: ColumnNames, sources: list[str] | None = None) -> "pivots.Columns":
    captions = names["caption_column"] or None
    caption = captions[0] if captions and len(captions) == 1 else captions
    return pivots.Columns(caption, names["image_column"], names["category_column"], names["sheet"], sources or None)


Index = Annotated[str, TARGET]
References = Annotated[list[Path], value("TXT", "References, one per line. Repeatable.")]
Captions = Annotated[list[str], Argument(help="Tables, JSON, Parquet, text, pictures with captions, or a URL.")]
Replace = Annotated[bool, flag("--replace", "Replace an index that was edited, or built from other inputs.")]
Metrics = Annotated[list[str] | None, value("NAMES", "Of bleu, chrf, ter, nist, wer, per, meteor.", "--metric")]
Json = Annotated[bool, flag("--json", "Print JSON instead of a table.")]


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print warnings and errors only.")] = False,
    version: Annotated[bool, flag("--version", "Print the version.")] = False,
) -> None:
    log = logging.getLogger("pivots")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    log.propagate = False
    if version:
        from importlib import metadata

        print("pivots", metadata.version("caption-pivots"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


@command
def index(
    intake: Intake,
    names: ColumnNames,
    cluster: Cluster,
    layout: Layout,
    captions: Captions,
    index: Index = "",
    language: Annotated[str | None, value("CODE", "The language of the captions; guessed by default.")] = None,
    source_column: SourceColumns = None,
    replace: Replace = False,
) -> None:
    """Index target-language captions and their pictures."""
    access, named = elastic(cluster, layout), columns(names, source_column)
    pivots.index(captions, index, language=language, replace=replace, columns=named, elastic=access, **intake)


@command
def add(
    intake: Intake,
    names: ColumnNames,
    cluster: Cluster,
    layout: Layout,
    captions: Captions,
    index: Index = "",
    source_column: SourceColumns = None,
    replace_captions: Annotated[bool, flag("--replace-captions", "Drop these pictures' other captions.")] = False,
) -> None:
    """Add or replace captions and pictures in an index."""
    access, named = elastic(cluster, layout), columns(names, source_column)
    pivots.add(captions, index, replace_captions=replace_captions, columns=named, elastic=access, **intake)


@command
def learn(
    pictures: NamedPictures,
    cluster: Cluster,
    output: Annotated[Path, Argument(help="A catalogue that `translate --table` wrote, and people reviewed.")],
    index: Index = "",
) -> None:
    """Add the translations that people corrected or approved to an index's memory."""
    pivots.learn(output, index, elastic=elastic(cluster), **pictures)


@command
def remove(
    names: ColumnNames,
    cluster: Cluster,
    layout: Layout,
    index: Index = "",
    captions: Annotated[list[Path] | None, Argument(help="Files of the captions to remove, as for index.")] = None,
    image_list: Annotated[list[Path] | None, value("TXT", "Pictures to remove, a name per line.")] = None,
    source_column: SourceColumns = None,
) -> None:
    """Remove captions or pictures from an index."""
    access = elastic(cluster, layout)
    pivots.remove(
        index, captions=captions, image_list=image_list, columns=columns(names, source_column), elastic=access
    )


@command
def compact(cluster: Cluster, layout: Layout, index: Index = "") -> None:
    """Count an edited index's statistics anew, and erase what was removed."""
    pivots.compact(index, elastic=elastic(cluster, layout))


@command
def copy(
    source: Annotated[str, Argument(help="The index to copy.")],
    cluster: Cluster,
    layout: Layout,
    index: Index = "",
    replace: Replace = False,
) -> None:
    """Copy an index to --index, on either store."""
    pivots.copy(source, index, replace=replace, elastic=elastic(cluster, layout))


@command
def info(cluster: Cluster, index: Index = "", json: Json = False) -> None:
    """Describe an index."""
    facts = pivots.info(index, elastic=elastic(cluster))
    shown = {name: ", ".join(fact) or None if isinstance(fact, list) else fact for name, fact in facts.items()}
    print(as_json(facts) if json else "\n".join(f"{name:15}{fact}" for name, fact in shown.items() if fact is not None))


class WithOwnCaptions(Decoding, NamedPictures, Reranking):
    own_captions: Annotated[bool, flag("--own-captions", "Let a picture's own captions be its pivots.")]


class Lines(Files, Scoring):
    caption: Annotated[str | None, Argument(help="A single caption to translate.")]
    image: Annotated[str | None, value("FILE", "The picture of the single caption.")]
    save_nbest: Annotated[Path | None, value("JSONL", "Save the lists, for --nbest.")]
    ref: Annotated[list[Path] | None, value("TXT", "References, for the report's scores. Repeatable.")]


class Rows(TypedDict):
    translation_column: Annotated[str | None, value("NAME", "The column to add, instead of translation.")]
    in_place: Annotated[Path | None, value("FILE", "Write a copy with translations in place of the source.")]
    redo: Annotated[bool, flag("--redo", "Translate finished rows again, but not people's.")]
    sample: Annotated[int | None, value("N", "Preview N rows of the table, and the time for all.")]


@command
def translate(
    lines: Lines,
    rows: Rows,
    options: WithOwnCaptions,
    names: ColumnNames,
    outputs: Outputs,
    cluster: Cluster,
    output: Annotated[Path | None, value("FILE", "Instead of standard output.", "--output", "-o")] = None,
    table: Annotated[Path | None, value("FILE", "A catalogue: CSV, TSV, XLSX or JSON Lines.")] = None,
    index: Annotated[
        list[str] | None, value("TARGET", "A folder or an address. For a table, one per language.")
    ] = None,
    target_language: Annotated[list[str] | None, TARGET_LANGUAGE] = None,
) -> None:
    """Translate a caption, a catalogue, or a file of captions or N-best lists."""
    access, named = elastic(cluster), columns(names)
    if table is None:
        if named != pivots.Columns() or rows["sample"] is not None or any(rows.values()):
            raise typer.BadParameter("--sample, --in-place, --redo and the names of columns go with --table")
        if len(index or ()) > 1 or len(target_language or ()) > 1:
            raise typer.BadParameter("several languages go with --table; give one --index")
        language: Any = {"index": index and index[0], "target_language": target_language and target_language[0]}
        pivots.translate(output=output or sys.stdout, elastic=access, **language, **lines, **options, **outputs)
    elif any(lines.values()):
        raise typer.BadParameter("a table holds its own captions and pictures; leave out the options for other sources")
    else:
        file = output or (None if rows["in_place"] else sys.stdout.buffer)
        given: Any = {"index": index, "target_language": target_language, "columns": named, "elastic": access}
        summary = pivots.translate_table(table, file, **given, **rows, **options, **outputs)
        if rows["sample"]:
            print(summary.preview())


@command
def tune(
    files: Files,
    options: TranslatorOptions,
    scoring: Scoring,
    cluster: Cluster,
    ref: References,
    output: Annotated[Path, value("JSON", "The weights file to write.", "--output", "-o")],
    metric: Annotated[str, Option(metavar="NAME", help="What to tune for: bleu or chrf.")] = "bleu",
    overwrite: Annotated[bool, OVERWRITE] = False,
) -> None:
    """Fit a method's weights and settings to a development set."""
    pivots.tune(
        ref=ref,
        output=output,
        metric=metric,
        overwrite=overwrite,
        **files,
        **options,
        **scoring,
        elastic=elastic(cluster),
    )


@command
def evaluate(
    ref: References,
    scoring: Scoring,
    systems: Annotated[
        list[Path] | None, Argument(help="Translations, one per line; the first is the baseline.")
    ] = None,
    oracle: Annotated[Path | None, value("FILE", "N-best lists, to score their best choices.")] = None,
    pairwise: Annotated[bool, flag("--pairwise", "Test each system against all before it.")] = False,
    metrics: Metrics = None,
    json: Json = False,
) -> None:
    """Score translations against references, with significance."""
    results = pivots.evaluate(*systems or (), oracle=oracle, pairwise=pairwise, metrics=metrics, ref=ref, **scoring)
    print(as_json(results) if json else pivots.score_table(results))


@command
def ablate(
    files: Files,
    options: TranslatorOptions,
    scoring: Scoring,
    cluster: Cluster,
    ref: References,
    metrics: Metrics = None,
    json: Json = False,
) -> None:
    """Score a method with each of its features left out in turn."""
    results = pivots.ablate(ref=ref, metrics=metrics, **files, **options, **scoring, elastic=elastic(cluster))
    print(as_json(results) if json else pivots.score_table(results))


@command
def train(
    source: Annotated[Path, value("TXT", "Source sentences, one per line.")],
    target: Annotated[Path, value("TXT", "Their translations.")],
    output: Annotated[Path, value("DIR", "The model folder to write.", "--output", "-o")],
    source_language: Annotated[str | None, value("CODE", "Such as ja; guessed by default.")] = None,
    target_language: Annotated[str | None, value("CODE", "Such as en; guessed by default.")] = None,
    alignments: Annotated[str, Option(metavar="NAMES", help="To take phrases from.")] = "grown,cla,union",
    digits: Annotated[bool, flag("--digits", "Turn number words into digits.")] = False,
    restore: Annotated[str | None, value("WHAT", "none, or case, punctuation or both; as fits.")] = None,
    replace: Annotated[bool, flag("--replace", "Replace the model in that folder.")] = False,
) -> None:
    """Train a phrase-based first pass, and bilingual features, on parallel text."""
    pivots.train(source, target, output, source_language, target_language, alignments, digits, restore, replace)


class Query(Pictures):
    image: Annotated[str | None, value("FILE", "A picture, or the name of an indexed one.")]
    categories: Annotated[list[str] | None, value("NAME", "A picture must have it. Repeatable.", "--category")]
    exact: Annotated[bool, flag("--exact", "And no other categories, as in hca.")]
    bm25: Annotated[bool, flag("--bm25", "Score text by BM25, not as pivots are scored.")]
    count: Annotated[int, Option("--count", "-n", metavar="N", help="Hits to show."), 10]
    neighbours: Annotated[int | None, value("N", "Nearest pictures whose captions count; 0 for all.")]
    cutoff: Annotated[float | None, value("D", "Only pictures nearer than this count.")]
    idf: Annotated[Path | None, value("TXT", "General text to take IDF from, a sentence per line.")]


@command
def search(
    query: Query,
    cluster: Cluster,
    index: Index = "",
    text: Annotated[str | None, Argument(help="Words in the language of the captions.")] = None,
    json: Json = False,
    requests: Annotated[bool, flag("--requests", "Print the Elasticsearch requests instead of the hits.")] = False,
) -> None:
    """Search the captions by text, picture, category or any mix."""
    found = pivots.search(text, index=index, elastic=elastic(cluster), **query)
    if requests:
        print(as_json(found.requests) if json else found.console())
    else:
        print(as_json(found.hits) if json else found.table())


@command
def kibana(
    cluster: Cluster,
    index: Index = "",
    url: Annotated[str | None, value("URL", "Kibana's address, such as http://localhost:5601.", "--url")] = None,
    output: Annotated[Path | None, value("NDJSON", "Write the objects to a file.", "--output", "-o")] = None,
    picture_url: Annotated[str | None, value("URL", "Where a browser finds the image folder.")] = None,
    replace: Annotated[bool, flag("--replace", "Replace an earlier installation, or an edited file.")] = False,
) -> None:
    """Install data views, saved searches and a dashboard in Kibana."""
    access = elastic(cluster)
    if address := pivots.kibana(index, url, output=output, picture_url=picture_url, replace=replace, elastic=access):
        print(address)


def as_json(results: Any) -> str:
    import orjson

    return orjson.dumps(results).decode()


def main() -> None:
    gc.set_threshold(1_000_000)  # lists and collections are millions of objects, and none is in a cycle
    # Nor is it worth looking for cycles on the way out, unless torch's extensions would report theirs as leaks.
    atexit.register(lambda: None if "torch" in sys.modules else gc.freeze())
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that unfinished files are removed
    try:
        status = app(standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush complains
        status = 141
    except (pivots.PivotsError, OSError, typer.TyperException) as error:
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        # A mistyped command can put an address, password and all, where a file name is quoted.
        message = re.sub(r"(https?:/+)\S*@", r"\1", " ".join(message.split("\n")))
        print(f"pivots: {message}", file=sys.stderr)
        status = 2
    sys.exit(status)
