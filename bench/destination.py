"""Writing to a place that the user named."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from bench.errors import InputError, KernelwatchError, UnavailableError

_BAD_PATH = (errno.ENOENT, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.EINVAL)


def cannot_write(place: object, error: OSError) -> KernelwatchError:
    """A path that cannot exist is bad input. A full disk or a read-only folder is the machine's fault."""
    fault = InputError if error.errno in _BAD_PATH else UnavailableError
    return fault(f"cannot write {place}: {error.strerror or error}")


@contextmanager
def open_for_writing(path: Path) -> Iterator[TextIO]:
    """Makes the folder, writes UTF-8 with the line ends as given, and names the cause of a failure."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
    except OSError as error:
        raise cannot_write(path, error) from error
