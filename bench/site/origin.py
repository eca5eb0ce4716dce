"""Which repository a history's commits belong to. Runs do not say, but the files beside them may."""

from contextlib import suppress
from pathlib import Path

from bench.errors import InputError
from bench.formats.datajs import DataJs
from bench.formats.files import read_limited
from bench.history.files import Folder
from bench.history.layout import DATA_JS
from bench.site.index import INDEX
from bench.site.storage import UnusableError, decode


def repository_of(source: Path) -> str | None:
    """`source` is a history folder or a data.js. Without an answer, commits are merely not linked."""
    with suppress(UnusableError):
        if url := decode(INDEX, Folder(source).read([INDEX])).get("repository_url"):
            return str(url)
    with suppress(InputError):
        content = read_limited(source / DATA_JS if source.is_dir() else source)
        return DataJs.parse(content, DATA_JS).repository_url
    return None
