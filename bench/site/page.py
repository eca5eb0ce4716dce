"""The page and its scripts: the same for every history."""

import logging
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files as package_files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from bench.history.files import Files
from bench.report.links import PAGE
from bench.site.changes import Change
from bench.site.chunks import Chunk, TileSeries
from bench.site.overview import Case, Row
from bench.site.points import Judgement, Machine, Point, RunInfo, Traits
from bench.site.storage import FOLDER, VERSION, Draft

log = logging.getLogger(__name__)

PATHS = (PAGE, "index.html")
_OUR_MARK = b'<meta name="generator" content="Kernelwatch">'
_LIBRARIES = ("plotly-", "d3-")
"""How the files of chart libraries begin, those of earlier releases included."""
_RECORDS = (Case, Change, Chunk, Judgement, Machine, Point, Row, RunInfo, TileSeries, Traits)
_WEB = package_files(__package__) / "web"
_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=select_autoescape(["html", "svg"]),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


def write(draft: Draft, files: Files, found: Mapping[str, bytes]) -> None:
    """Everything but the data. `found` holds those of `PATHS` that exist."""
    library = f"plotly-{distribution('plotly').version}.js"
    present = files.names(FOLDER)
    draft.remove(f"{FOLDER}/{name}" for name in present if name.startswith(_LIBRARIES) and name != library)
    contents = {f"{FOLDER}/app.js": application(library=f"{FOLDER}/{library}").encode()}
    if library not in present:
        contents[f"{FOLDER}/{library}"] = chart_library().encode()
    page = render("page.html", application=f"{FOLDER}/app.js").encode()
    contents |= {path: page for path in PATHS if _OUR_MARK in found.get(path, _OUR_MARK)}
    if PAGE not in contents:
        log.warning("%s was not written by Kernelwatch, so it stays; links to the charts lead to it.", PAGE)
    draft.write(contents)


@cache
def application(*, library: str | None = None) -> str:
    """One script that carries the modules and styles of web/. Without `library`, the page has it inline."""
    sources = {file.name: file.read_text(encoding="utf-8") for file in _WEB.iterdir() if file.is_file()}
    fields = {record.__name__: record.__struct_encode_fields__ for record in _RECORDS}
    return render(
        "app.js",
        settings={"version": VERSION, "library": library, "fields": fields},
        modules={name: text for name, text in sources.items() if name.endswith(".js")},
        styles="".join(sources[name] for name in sorted(sources) if name.endswith(".css")),
    )


def chart_library() -> str:
    """Plotly's JavaScript. Its Python, which is slow to import, is not used."""
    path = distribution("plotly").locate_file("plotly/package_data/plotly.min.js")
    return Path(str(path)).read_text(encoding="utf-8")
