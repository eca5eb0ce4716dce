"""Faults are kept until the end, so that one of them does not cost what could still be done."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from bench.errors import KernelwatchError, UnavailableError

logger = logging.getLogger(__name__)


@dataclass
class Troubles:
    notes: list[str] = field(default_factory=list)
    """Sentences for the report."""
    exit_status: int = 0
    """That of the first fault."""

    def note(self, *sentences: str) -> None:
        self.notes += [sentence for sentence in sentences if sentence not in self.notes]

    def warn(self, sentence: str) -> None:
        logger.warning("%s", sentence)
        self.note(sentence)

    def fail(self, sentence: str, error: Exception, *, reported: bool = False) -> None:
        """`reported` says that the report shows the fault already."""
        known = isinstance(error, KernelwatchError)
        logger.error("%s", sentence, exc_info=None if known else error)
        if not reported:
            self.note(sentence)
        status = error.exit_status if isinstance(error, KernelwatchError) else UnavailableError.exit_status
        self.exit_status = self.exit_status or status

    @contextmanager
    def surviving(self, consequence: str) -> Iterator[None]:
        """Even a bug of ours must not lose a measurement that cannot be made again."""
        try:
            yield
        except Exception as error:
            self.fail(f"{consequence}: {error}", error)
