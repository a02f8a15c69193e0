"""The command line: options in, library call, output."""

import logging
import os
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from .indexer.errors import PivotsError

app = typer.Typer(
    help="Translate image captions better by consulting the captions of similar pictures.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _file(kind: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=kind, help=text, show_default=False)


Index = Annotated[str, _file("TARGET", "A folder, or http(s)://host:port/name for Elasticsearch.", "--index")]
Images = Annotated[list[Path] | None, _file("DIR", "The folder of the picture files. Repeatable.")]
Vectors = Annotated[Path | None, _file("NPZ", "Image vectors: names, vectors and optionally encoder.")]
Instances = Annotated[list[Path] | None, _file("JSON", "COCO instances, for categories. Repeatable.")]
Encoder = Annotated[str | None, _file("NAME", "A Hugging Face or timm vision model, or its folder.")]
ApiKey = Annotated[str | None, _file("KEY", "Elasticsearch API key. Safer in PIVOTS_ES_API_KEY.")]
User = Annotated[str | None, _file("NAME", "Elasticsearch user, or PIVOTS_ES_USER.")]
Password = Annotated[str | None, _file("TEXT", "That user's password. Safer in PIVOTS_ES_PASSWORD.")]
Ca = Annotated[Path | None, _file("PEM", "The cluster's CA certificate, or PIVOTS_ES_CA.")]

Nbest = Annotated[Path, _file("FILE", "N-best lists, plain or gzipped.")]
Source = Annotated[Path | None, _file("TXT", "The source captions, one per line.")]
ImageList = Annotated[Path | None, _file("TXT", "The picture of each segment, a name per line.")]
Idf = Annotated[Path | None, _file("TXT", "General text to take IDF from, a sentence per line.")]
Method = Annotated[str | None, _file("NAME", "decoder, txt, cnn (the default) or hca.")]
Kn = Annotated[int | None, _file("N", "Hypotheses whose words make the query; 0 for all.")]
Km = Annotated[int | None, _file("N", "Pivots per segment.")]
Kr = Annotated[int | None, _file("N", "Hypotheses to choose among; 0 for all.")]
Neighbours = Annotated[int | None, _file("N", "Nearest pictures whose captions count; 0 for all.")]
Cutoff = Annotated[float | None, _file("D", "Only pictures nearer than this count.")]

Ref = Annotated[list[Path], _file("TXT", "References, one per line. Repeatable.")]
Lowercase = Annotated[bool, Option("--lowercase", help="Ignore case when scoring.")]
Tokenize = Annotated[str, Option(metavar="NAME", help="sacrebleu's tokenizer: 13a, intl, zh, char, none...")]


def _api() -> Any:
    return sys.modules[__package__]


def _arguments(options: dict[str, Any]) -> dict[str, Any]:
    """A command's options as the library takes them."""
    options = dict(options)
    names = {"api_key": "es_api_key", "user": "es_user", "password": "es_password", "ca_file": "es_ca"}
    names |= {name: name for name in ("shards", "replicas")}
    elastic = {field: options.pop(name) for field, name in names.items() if name in options}
    columns = {name.removesuffix("_column"): options.pop(name) for name in list(options) if name.endswith("_column")}
    return (
        options
        | {"elastic": _api().ElasticOptions(**elastic)}
        | ({"columns": _api().Columns(**columns)} if columns else {})
    )


@app.callback(invoke_without_command=True)
def options(
    context: typer.Context,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print warnings and errors only.")] = False,
    version: Annotated[bool, Option("--version", help="Print the version.")] = False,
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


@app.command()
def index(
    captions: Annotated[list[Path], Argument(help="COCO JSON, CSV, TSV, XLSX, JSON Lines or plain text.")],
    index: Index,
    images: Images = None,
    vectors: Vectors = None,
    encoder: Encoder = None,
    instances: Instances = None,
    exclude: Annotated[list[Path] | None, _file("TXT", "Pictures to keep out, a name per line.")] = None,
    language: Annotated[str, Option(metavar="CODE", help="The language of the captions.")] = "en",
    replace: Annotated[bool, Option("--replace", help="Replace an index built from other inputs.")] = False,
    caption_column: Annotated[str | None, _file("NAME", "A table's column of captions.")] = None,
    image_column: Annotated[str | None, _file("NAME", "A table's column of picture names.")] = None,
    category_column: Annotated[str | None, _file("NAME", "A table's column of categories.")] = None,
    shards: Annotated[int, Option(min=1, metavar="N", help="Elasticsearch shards.")] = 1,
    replicas: Annotated[int | None, Option(min=0, metavar="N", help="Elasticsearch replicas.")] = None,
    es_api_key: ApiKey = None,
    es_user: User = None,
    es_password: Password = None,
    es_ca: Ca = None,
) -> None:
    """Index target-language captions and their pictures."""
    _api().index(**_arguments(locals()))


@app.command()
def translate(
    index: Index,
    nbest: Nbest,
    source: Source = None,
    image_list: ImageList = None,
    images: Images = None,
    vectors: Vectors = None,
    instances: Instances = None,
    encoder: Encoder = None,
    method: Method = None,
    weights: Annotated[Path | None, _file("JSON", "A file from `pivots tune`, with its method.")] = None,
    idf: Idf = None,
    kn: Kn = None,
    km: Km = None,
    kr: Kr = None,
    neighbours: Neighbours = None,
    cutoff: Cutoff = None,
    own_captions: Annotated[bool, Option("--own-captions", help="Let a picture's own be pivots.")] = False,
    explain: Annotated[Path | None, _file("JSONL", "Write each segment's pivots and features.")] = None,
    output: Annotated[Path | None, _file("FILE", "Instead of standard output.", "--output", "-o")] = None,
    es_api_key: ApiKey = None,
    es_user: User = None,
    es_password: Password = None,
    es_ca: Ca = None,
) -> None:
    """Choose a translation for each segment, a line each."""
    _api().translate(**_arguments(locals()) | {"output": output or sys.stdout})


@app.command()
def tune(
    index: Index,
    nbest: Nbest,
    ref: Ref,
    output: Annotated[Path, _file("JSON", "The weights file to write.", "--output", "-o")],
    source: Source = None,
    image_list: ImageList = None,
    images: Images = None,
    vectors: Vectors = None,
    instances: Instances = None,
    encoder: Encoder = None,
    method: Method = None,
    idf: Idf = None,
    kn: Kn = None,
    km: Km = None,
    kr: Kr = None,
    neighbours: Neighbours = None,
    cutoff: Cutoff = None,
    lowercase: Lowercase = False,
    tokenize: Tokenize = "13a",
    es_api_key: ApiKey = None,
    es_user: User = None,
    es_password: Password = None,
    es_ca: Ca = None,
) -> None:
    """Fit a method's weights and settings to a development set."""
    _api().tune(**_arguments(locals()))


@app.command()
def evaluate(
    systems: Annotated[list[Path], Argument(help="Translations, one per line. The first is the baseline.")],
    ref: Ref,
    lowercase: Lowercase = False,
    tokenize: Tokenize = "13a",
    json: Annotated[bool, Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Score translations against references."""
    import orjson

    results = _api().evaluate(*systems, ref=ref, lowercase=lowercase, tokenize=tokenize)
    print(orjson.dumps(results).decode() if json else "\n".join(f"{r.scores['bleu']:6.2f}  {r.name}" for r in results))


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        status = app(standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush complains
        status = 141
    except (PivotsError, OSError, typer.TyperException) as error:
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        # A mistyped command can put an address, password and all, where a file name is quoted.
        message = re.sub(r"(https?:/+)\S*@", r"\1", " ".join(message.split("\n")))
        print(f"pivots: {message}", file=sys.stderr)
        status = 2
    sys.exit(status)
