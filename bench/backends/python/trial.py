"""One round of a Python case: the sides take short turns, each in a process of its own."""

import math
import statistics
import sys
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import psutil

from bench.backends.python.side import PythonSide, Returned
from bench.measure.backend import Key, Trial
from bench.measure.protocol import Fault, Role
from bench.model import TIME, Better, Result, Work

_TURN_SECONDS = 0.002
_ONE_THREADS_TURN_SECONDS = 0.0005
"""A shared processor's speed changes within milliseconds, and one thread needs no time to get going."""
_LONGEST_WARMED_CALL = {"cpu": 0.001, "gpu": 0.02}
"""A longer call does not notice that the other side had the caches, or the GPU."""
_HOST_SECONDS, _HOST_SHARE = 500e-6, 0.1
"""Past both, the host's part of a call on a GPU is more than launching and waiting."""
_MEMORY_STEP = 2**16
_UNTRACED = (
    "timed by the host's clock until the GPU was idle, since NVIDIA's CUPTI library was not usable; "
    "the package nvidia-cuda-cupti has it"
)


@dataclass(frozen=True)
class Pace:
    """How one side's callable runs, once it is warm."""

    wall: float
    device: float | None
    one_thread: bool
    untraced_gpu: bool


@dataclass
class Knowledge:
    """What earlier rounds have shown of a case."""

    references: dict[Role, dict[str, Any]] = field(default_factory=dict)
    kernels: dict[Role, dict[str, dict[str, str]]] = field(default_factory=dict)
    peaks: dict[Role, dict[str, int | None]] = field(default_factory=dict)
    judges_wall_time: bool | None = None
    matched_base: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def needs_fresh_processes(self) -> bool:
        """A process's layout biases the host's time, and its autotuner's choice the GPU's."""
        choices = [_tuned(kernels) for kernels in self.kernels.values()]
        return self.judges_wall_time is not False or choices[:1] != choices[-1:]


class PythonTrial(Trial):
    def __init__(
        self, sides: dict[Role, PythonSide], known: Knowledge, checks: bool, life: ExitStack
    ) -> None:
        """Without `checks`, these very processes have passed them before. `life` ends with the round."""
        self._sides = sides
        self._known = known
        self._checks = checks
        self._life = life
        self._first: dict[Role, Returned] = {}
        self._repeatable: set[Role] = set()
        self._paces: dict[Role, Pace] = {}
        self._calls: dict[Role, int] = {}
        self._turns: dict[Role, list[dict[str, float]]] = defaultdict(list)
        self._pauses = False
        self._warms = False

    def check(self, role: Role, *, after_timing: bool) -> None:
        side = self._sides[role]
        if after_timing:
            self._resume()
            if role in self._repeatable and side.digest_of_call() != self._first[role].digest:
                self._check_late_result(role)
            return
        if side.benchmark.expect and role not in self._known.references:
            side.set_up()  # It may skip the case, which the reference would not know to do.
            self._known.references[role] = side.references()
        side.set_up()
        if self._checks:
            self._check_first_result(role)
        self._paces[role] = Pace(**side.interpreter.ask("calibrate", seconds=_TURN_SECONDS))
        if len(self._paces) == len(self._sides):
            self._plan_turns()

    def sample(self, role: Role) -> dict[Key, float]:
        interpreter = self._sides[role].interpreter
        if self._pauses:
            interpreter.resume()
        turn = interpreter.ask("turn", calls=self._calls[role], warm=self._warms)
        if self._pauses:
            interpreter.pause()
        if not all(pace.device for pace in self._paces.values()):
            return {("", TIME): turn["wall"]}
        self._turns[role].append(turn)
        return {("", TIME): turn["device"], ("", "wall_time"): turn["wall"]}

    def results(self, role: Role, samples: Mapping[Key, list[float]]) -> list[Result]:
        side, known = self._sides[role], self._known
        if self._checks:
            known.peaks[role] = side.interpreter.ask("peaks")
        if known.judges_wall_time is None:
            known.judges_wall_time = not self._turns or any(map(_keeps_host_busy, self._turns.values()))
        values = {metric: found for (_, metric), found in samples.items()}
        for place, peak in known.peaks[role].items():
            if peak is not None and (place == "host" or self._paces[role].device or peak):
                values[f"peak_{place}_memory"] = [max(1, math.ceil(peak / _MEMORY_STEP)) * _MEMORY_STEP]
        results = [
            Result(
                name="",
                metric=metric,
                value=statistics.median(found),
                samples=tuple(found),
                unit="B" if metric.endswith("memory") else "s",
                better=Better.UNKNOWN
                if metric == "wall_time" and not known.judges_wall_time
                else Better.LOWER,
                checked=bool(side.benchmark.expect) or known.matched_base,
                workload=side.workload,
            )
            for metric, found in values.items()
        ]
        notes = [*known.notes, *_kernel_changes(known.kernels), *[_UNTRACED] * self._paces[role].untraced_gpu]
        return [results[0].replace(notes=tuple(notes), work=_work(side)), *results[1:]]

    def _check_first_result(self, role: Role) -> None:
        side = self._sides[role]
        self._first[role] = first = side.call()
        if problem := side.mismatch(first.outcome, self._known.references.get(role, {})):
            raise Fault(problem, "wrong")
        self._known.kernels[role] = first.kernels
        # One that works in place gives another result each time, which can't be checked again.
        if side.digest_of_call() == first.digest:
            self._repeatable.add(role)

    def _check_late_result(self, role: Role) -> None:
        side = self._sides[role]
        outcome = side.call().outcome
        # Without `expect`, a callable may draw random numbers or keep a state, and only seem repeatable.
        if problem := side.mismatch(outcome, self._known.references.get(role, {})):
            raise Fault(f"after timing, {problem}", "wrong")

    def _compare_with_base(self) -> None:
        head, base = self._first["head"].outcome, self._first["base"].outcome
        if not base.is_comparable or self._known.notes:
            return
        difference = head.differs_from(base)
        if difference:
            side = self._sides["base"]
            side.set_up()
            is_random = side.call().outcome.differs_from(base)
            side.interpreter.ask("calibrate", seconds=_TURN_SECONDS)
            if is_random:
                self._known.notes.append(
                    "unchecked: the base's result is not the same twice; seed its inputs"
                )
            else:
                self.differs = f"the result differs from the base's: {difference}"
        self._known.matched_base = not difference

    def _plan_turns(self) -> None:
        paces = self._paces.values()
        if len(self._first) == 2 and not self._sides["head"].benchmark.expect:
            self._compare_with_base()
        # Equal counts keep a turn's fixed cost out of the ratio, but a far slower side must not need seconds.
        fastest = min(pace.wall for pace in paces)
        is_one_thread = all(pace.one_thread and not pace.device for pace in paces)
        seconds = _ONE_THREADS_TURN_SECONDS if is_one_thread else _TURN_SECONDS
        for role, pace in self._paces.items():
            self._calls[role] = math.ceil(seconds / (fastest if pace.wall < 2 * fastest else pace.wall))
        # For both sides or neither, or two that lie on either side of the limit would not be timed alike.
        self._warms = any(pace.wall < _LONGEST_WARMED_CALL["gpu" if pace.device else "cpu"] for pace in paces)
        if len(paces) == 2 and not any(pace.device for pace in paces):
            self._share_processor()

    def _share_processor(self) -> None:
        if not all(pace.one_thread for pace in self._paces.values()):
            # A thread pool spins for a while after its work, through the other side's turn.
            self._pauses = True
            self._life.callback(self._resume)
        elif sys.platform == "linux":
            # On a shared machine each processor has neighbours, and so a speed, of its own.
            processor = psutil.Process().cpu_num()
            for side in self._sides.values():
                self._life.enter_context(side.interpreter.pinned(processor))

    def _resume(self) -> None:
        for side in self._sides.values() if self._pauses else ():
            side.interpreter.resume()


def _keeps_host_busy(turns: list[dict[str, float]]) -> bool:
    wall, device = (statistics.median(turn[clock] for turn in turns) for clock in ("wall", "device"))
    return wall - device > max(_HOST_SECONDS, _HOST_SHARE * device)


def _tuned(kernels: dict[str, dict[str, str]]) -> list[tuple[str | None, ...]]:
    chosen = ("configuration", "warps", "stages")
    return [tuple(map(facts.get, chosen)) for facts in kernels.values() if "configuration" in facts]


def _kernel_changes(kernels: Mapping[Role, dict[str, dict[str, str]]]) -> list[str]:
    notes = []
    for name, base in kernels.get("base", {}).items():
        head = kernels.get("head", {}).get(name, base)
        changes = [f"{key} {base[key]} → {now}" for key, now in head.items() if base.get(key, now) != now]
        notes += [f"{name}: {'; '.join(changes)}"] if changes else []
    return notes


def _work(side: PythonSide) -> Work | None:
    if not (work := side.benchmark.work):
        return None
    moved, flops = (
        None if amount is None else side.scope.number(amount, (*side.case.at, "work", key))
        for key, amount in (("bytes", work.bytes), ("flops", work.flops))
    )
    return Work(bytes=moved, flops=flops)
