"""A case's `expect`: the references, and the check of a launch against them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.backends.kernel.arrays import Inputs
from bench.backends.kernel.inputs import load_array
from bench.backends.kernel.mismatch import BFLOAT16_RTOL, DEFAULT_RTOL, mismatch
from bench.errors import suggestion
from bench.suite.cases import Case, Side
from bench.suite.expressions import Scope, identifier
from bench.suite.schema import Expectation, Mistake, Where


@dataclass(frozen=True, eq=False)
class Check:
    name: str
    at: Where
    got: str
    reads: tuple[str, ...]
    """The buffers that `got` needs."""
    want: NDArray[Any]
    rtol: float | None
    atol: float | None

    def mismatch(self, after_launch: Scope, poison: int) -> str | None:
        evaluate = after_launch.prepare(self.got, self.at)
        try:
            with np.errstate(all="ignore"):
                got = np.asarray(evaluate())
            want = self._want_for(got)
        except Mistake as mistake:
            # What `out[:count[0]]` gives is up to the kernel, which may be the one at fault.
            if self.got.isidentifier():
                raise
            return str(mistake)
        return mismatch(self.name, got, want, self.rtol, self.atol, poison)

    def _want_for(self, got: NDArray[Any]) -> NDArray[Any]:
        want = self.want
        ours, theirs = set(got.dtype.names or ()), set(want.dtype.names or ())
        if not theirs <= ours or bool(ours) != bool(theirs):
            raise Mistake(self.at, f"'{self.name}' holds {got.dtype}, but its reference holds {want.dtype}")
        if want.size == got.size:
            return want.reshape(got.shape)
        if got.size and want.shape == got.shape[got.ndim - want.ndim :]:
            return np.broadcast_to(want, got.shape)
        raise Mistake(self.at, f"'{self.name}' has the shape {got.shape}, but {want.shape} is expected")


def make_checks(side: Side, case: Case, scope: Scope, inputs: Inputs) -> list[Check]:
    before_launch = scope | inputs.before_launch()
    loaded: dict[tuple[str | None, str | None], Any] = {}
    checks = []
    for name, declared in side.benchmark(case).expect.items():
        at = (*case.at, "expect", name)
        expectation = declared if isinstance(declared, Expectation) else Expectation(want=declared)
        got = expectation.got or identifier(name)
        names = (scope | inputs.arrays).names(got)
        reads = tuple(buffer for buffer in inputs.arrays if identifier(buffer) in names)
        if not reads:
            advice = suggestion(got, inputs.arrays)
            raise Mistake(at, f"'{got}' names no buffer, so it would check nothing; {advice}")
        if expectation.want is None:
            origin = expectation.file, expectation.call
            if origin not in loaded:
                loaded[origin] = load_array(expectation, side, before_launch, at)
            want = loaded[origin].get(name) if isinstance(loaded[origin], Mapping) else loaded[origin]
        else:
            for output in before_launch.names(expectation.want) & inputs.arrays.keys():
                if inputs.arrays[output].initial is None:
                    raise Mistake(at, f"'{output}' has no value before the launch; give it an `init`")
            want = before_launch.evaluate(expectation.want, at)
        if np.asarray(want).dtype.kind in "OUS":
            raise Mistake(at, f"the reference for '{name}' must be numbers, not {want!r:.60}")
        rtol, atol = (
            None if limit is None else before_launch.number(limit, (*at, key))
            for key, limit in (("rtol", expectation.rtol), ("atol", expectation.atol))
        )
        kinds = [inputs.arrays[buffer].type for buffer in reads]
        if rtol is None and any(kind.bfloat16 for kind in kinds):
            rtol = BFLOAT16_RTOL
        elif rtol is None and (
            floats := [kind.element.itemsize for kind in kinds if kind.element.kind == "f"]
        ):
            # By what the kernel computed in, even where `got` folds it in a wider type.
            rtol = DEFAULT_RTOL[min(floats)] if expectation.got else None
        checks.append(Check(name, at, got, reads, np.asarray(want), rtol, atol))
    return checks
