"""The page and its scripts: the same for every history."""

import logging
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from importlib.resources import files as package_files

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from bench.history.files import Files
from bench.report.links import PAGE
from bench.site.storage import FOLDER, VERSION

log = logging.getLogger(__name__)

PATHS = (PAGE, "index.html")
_OUR_MARK = b'<meta name="generator" content="Kernelwatch">'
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


def site_files(files: Files, found: Mapping[str, bytes]) -> dict[str, bytes]:
    """Everything but the data. `found` holds those of `PATHS` that exist."""
    library = f"d3-{version('XStatic-D3')}.js"
    contents = {f"{FOLDER}/app.js": application(library=f"{FOLDER}/{library}").encode()}
    if library not in files.names(FOLDER):
        contents[f"{FOLDER}/{library}"] = charting_library().encode()
    page = render("page.html", application=f"{FOLDER}/app.js").encode()
    contents |= {path: page for path in PATHS if _OUR_MARK in found.get(path, _OUR_MARK)}
    if PAGE not in contents:
        log.warning("%s was not written by Kernelwatch, so it stays; links to the charts lead to it.", PAGE)
    return contents


@cache
def application(*, library: str | None = None) -> str:
    """One script that carries the modules and styles of web/. Without `library`, the page has it inline."""
    sources = {file.name: file.read_text(encoding="utf-8") for file in _WEB.iterdir() if file.is_file()}
    return render(
        "app.js",
        settings={"version": VERSION, "library": library},
        modules={name: text for name, text in sources.items() if name.endswith(".js")},
        styles="".join(sources[name] for name in sorted(sources) if name.endswith(".css")),
    )


def charting_library() -> str:
    return (package_files("xstatic.pkg.d3") / "data" / "d3.js").read_text(encoding="utf-8")
