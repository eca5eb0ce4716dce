"""One side of a Python case: its function, and the checks of what the callable returns."""

import hashlib
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.backends.kernel.inputs import load_array
from bench.backends.python.interpreter import Interpreter
from bench.backends.python.outcomes import Outcome, Tolerance
from bench.errors import suggestion
from bench.measure.protocol import Fault
from bench.suite.cases import Case, Side
from bench.suite.expansion import case_scope
from bench.suite.expressions import plain
from bench.suite.schema import Expectation, Mistake, Where


@dataclass(frozen=True)
class Returned:
    """One call's result."""

    outcome: Outcome
    digest: str
    kernels: dict[str, dict[str, str]] = field(default_factory=dict)
    """What is known of each Triton kernel that it launched."""


class PythonSide:
    def __init__(self, side: Side, case: Case, interpreter: Interpreter, scratch: Path) -> None:
        self.interpreter = interpreter
        self.benchmark = side.benchmark(case)
        self.scope = case_scope(self.benchmark, case.axes, {}, case.at)
        self.workload = ""
        self._side = side
        self.case = case
        self._scratch = scratch
        self._params = {name: plain(value) for name, value in self.scope.values.items()}
        self._at: Where = (*case.at, "python")
        self._path, _, self._function = self.scope.text(self.benchmark.python or "", self._at).rpartition(":")

    def begin_loading(self) -> None:
        """The interpreter answers once the file is imported."""
        self.interpreter.send("load", **self._location(self._path, self._at))

    def set_up(self) -> None:
        file = self._location(self._path, self._at)["file"]
        taken = self.interpreter.ask("set_up", file=file, function=self._function, params=self._params)
        given = sorted(repr(self._params[name]) for name in taken)
        self.workload = hashlib.sha256(repr(given).encode()).hexdigest()[:12]

    def call(self) -> Returned:
        return self._fetch("result")

    def digest_of_call(self) -> str:
        return str(self.interpreter.ask("result", folder=None)["digest"])

    def references(self) -> dict[str, Any]:
        """What each entry of `expect` wants. The case must be set up anew afterwards."""
        wanted = {}
        for name, expectation in self._expectations().items():
            at = (*self.case.at, "expect", name)
            if expectation.call:
                value = self._reference(expectation.call, at)
                wanted[name] = value.get(name, value) if isinstance(value, dict) else value
            elif expectation.file:
                wanted[name] = load_array(expectation, self._side, self.scope, at)
            else:
                wanted[name] = self.scope.evaluate(expectation.want, at)
            if wanted[name] is None:
                raise Mistake(at, f"the reference for '{name}' is nothing that can be compared")
        return wanted

    def mismatch(self, outcome: Outcome, references: dict[str, Any]) -> str | None:
        returned = (outcome.value if isinstance(outcome.value, dict) else {}) | {"result": outcome.value}
        for name, expectation in self._expectations().items():
            at = (*self.case.at, "expect", name)
            if not outcome.is_comparable:
                return "the callable returns nothing that `expect` could check"
            if expectation.got:
                scope = self.scope | returned
                if scope.names(expectation.got).isdisjoint(returned):
                    raise Mistake(at, f"'{expectation.got}' does not use `result`, so it would check nothing")
                try:
                    got = scope.evaluate(expectation.got, at)
                except Mistake as mistake:  # The result's form is up to the code, which may be at fault.
                    return str(mistake)
            elif name in returned:
                got = returned[name]
            else:
                return f"the callable returns no '{name}'; {suggestion(name, returned)}"
            rtol, atol = (
                None if limit is None else self.scope.number(limit, (*at, key))
                for key, limit in (("rtol", expectation.rtol), ("atol", expectation.atol))
            )
            tolerance = Tolerance(outcome.rtol if rtol is None else rtol, atol)
            if problem := tolerance.difference(name, got, references[name]):
                return problem
        return None

    def _expectations(self) -> dict[str, Expectation]:
        return {
            name: declared if isinstance(declared, Expectation) else Expectation(want=declared)
            for name, declared in self.benchmark.expect.items()
        }

    def _reference(self, call: str, at: Where) -> Any:
        path, _, function = call.rpartition(":")
        location = self._location(path or self._path, at)
        self.interpreter.ask("load", **location)
        try:
            returned = self._fetch("reference", file=location["file"], function=function, params=self._params)
        except Fault as fault:
            raise Fault(f"the reference {call}() failed: {fault}", fault.status) from None
        return returned.outcome.value

    def _fetch(self, method: str, **arguments: Any) -> Returned:
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            answer = self.interpreter.ask(method, folder=folder, **arguments)
            outcome = Outcome.read(answer["tree"], Path(folder))
        return Returned(outcome, answer["digest"], answer.get("kernels", {}))

    def _location(self, path: str, at: Where) -> dict[str, Any]:
        """With `bench-on` the file is another tree's, but what it imports is still this side's."""
        code = self._side.code
        folders = [code.place(path).parent, code.folder]
        return {"file": str(self._side.data.find(path, at)), "folders": list(map(str, folders))}
