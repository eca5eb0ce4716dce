"""Fresh workers without a fresh interpreter: importing takes longer than most rounds.

The fork server opens no driver and runs none of the suite's code, so each child of it starts clean.
"""

import gc
import importlib
import mmap
import os
import random
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from bench.measure.worker.channel import encode
from bench.processes import kill_descendants

_RENEWAL_STATUS = 86
_MOST_PADDING_PAGES = 2**14
_padding: list[mmap.mmap] = []


def fork_workers(preloaded: list[str]) -> None:
    """Returns in one child after another. The server ends as soon as a child does, unless it was renewed."""
    with suppress(ImportError):  # The worker meets the same error, and can say so.
        for module in preloaded:
            importlib.import_module(module)
    gc.freeze()  # A collection would make each child copy every page that it inherited.
    while child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status != _RENEWAL_STATUS:
            _end_with(status)
        print(encode("answer", True), flush=True)
    # A fork keeps its parent's addresses, but the driver and the buffers should land anew in each round.
    pages = random.SystemRandom().randrange(1, _MOST_PADDING_PAGES)
    _padding.append(mmap.mmap(-1, pages * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE))


class Renew:
    """End this worker and what its hooks have started. The fork server answers once they are gone."""

    def answer(self, _: object) -> NoReturn:
        kill_descendants(os.getpid())
        os._exit(_RENEWAL_STATUS)


def _end_with(status: int) -> NoReturn:
    """The manager reads the cause of a crash from the fork server's end."""
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status)
