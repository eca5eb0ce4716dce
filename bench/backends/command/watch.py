"""Which files of a tree get opened, by any process in any language. Only Linux can tell."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bench.measure.relocation import walk

_log = logging.getLogger(__name__)


@dataclass
class Opened:
    files: set[Path] = field(default_factory=set)
    known: bool = False


@contextmanager
def watching(root: Path) -> Iterator[Opened]:
    """The answer is filled in on leaving."""
    opened = Opened()
    if sys.platform != "linux":
        yield opened
        return
    from inotify_simple import INotify, flags

    folders = [folder for folder, _, _ in walk(root)]
    with ExitStack() as stack:
        try:
            notifier = stack.enter_context(INotify())
            watched = {notifier.add_watch(folder, flags.OPEN): folder for folder in folders}
            opened.known = True
        except OSError as error:
            _log.warning("Cannot watch %s (%s); see sysctl fs.inotify", root, error.strerror)
        yield opened
        if opened.known:
            events = [event for event in notifier.read(timeout=0) if not event.mask & flags.ISDIR]
            opened.files = {watched[event.wd] / event.name for event in events if event.name}
