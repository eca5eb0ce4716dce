"""What the user can fix. Both front ends show these as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class KernelwatchError(Exception):
    """A fault with a named cause and an exit status."""

    exit_status: int


class InputError(KernelwatchError):
    """Bad input or usage: a suite, a result file, a flag or an action's input."""

    exit_status = 2


class UnavailableError(KernelwatchError):
    """The environment is at fault: no device, GitHub unreachable, a refused push."""

    exit_status = 3


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown name: the closest choice, or else a list of them."""
    known = list(choices)
    if close := get_close_matches(word, known, n=1):
        return f"did you mean '{close[0]}'?"
    if not known:
        return "there are none"
    return "choose from " + ", ".join(known[:20]) + (", ..." if len(known) > 20 else "")


def counted(count: int, noun: str) -> str:
    """`1 run`, `1,200 runs`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
