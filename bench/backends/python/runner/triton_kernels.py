"""What Triton compiled, and what its autotuner chose, for the kernels that a call launches."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def watching_triton() -> Iterator[dict[str, dict[str, str]]]:
    """By kernel. The last launch of each counts, since the autotuner's trials come before it."""
    kernels: dict[str, dict[str, str]] = {}

    def launched(function: Any, compiled: Any) -> None:
        metadata = getattr(compiled, "metadata", None)
        facts = {
            "registers": getattr(compiled, "n_regs", None),
            "spills": getattr(compiled, "n_spills", None),
            "shared bytes": getattr(metadata, "shared", None),
            "warps": getattr(metadata, "num_warps", None),
            "stages": getattr(metadata, "num_stages", None),
        }
        kernels[function.fn.__name__] = {key: str(value) for key, value in facts.items() if value is not None}

    def tuned(tuner: Any, _compiled: Any) -> None:
        if config := getattr(tuner, "best_config", None):
            chosen = ", ".join(f"{key}={value}" for key, value in config.kwargs.items())
            kernels.setdefault(tuner.base_fn.__name__, {})["configuration"] = chosen

    with ExitStack() as stack:
        for module, name, note in (("jit", "JITFunction", launched), ("autotuner", "Autotuner", tuned)):
            if owner := getattr(sys.modules.get(f"triton.runtime.{module}"), name, None):
                stack.callback(setattr, owner, "run", owner.run)
                owner.run = _followed_by(owner.run, note)
        yield kernels


def _followed_by(run: Callable[..., Any], note: Callable[[Any, Any], None]) -> Callable[..., Any]:
    def watched(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        compiled = run(self, *arguments, **keywords)
        note(self, compiled)
        return compiled

    return watched
