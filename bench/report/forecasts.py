"""A forecast in words. It has the texts of a measured row, each marked as the estimate that it is."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from bench.model import TIME, Forecast, Resources, Run, Status, Verdict
from bench.report.changes import describe_change, describe_interval, direction
from bench.report.devices import gpu_name
from bench.report.importance import Importance, Rank, leaning, rank_of
from bench.report.quantities import format_quantity

_RESOURCES: dict[str, Callable[[Resources], str]] = {
    "registers": lambda used: str(used.registers),
    "spills": lambda used: format_quantity(used.spill_bytes, "B"),
    "stack": lambda used: format_quantity(used.stack_bytes, "B"),
    # Every byte, since one column of padding is the whole story of a bank conflict.
    "shared memory": lambda used: f"{used.shared_bytes:,} B",
    "occupancy": lambda used: f"{used.occupancy:.0%}",
}
_IMPORTANCE = {
    Verdict.SLOWER: Importance.WORSE,
    Verdict.FASTER: Importance.BETTER,
    Verdict.UNCLEAR: Importance.UNDECIDED,
    Verdict.INCOMPARABLE: Importance.UNDECIDED,
    Verdict.SAME: Importance.QUIET,
    Verdict.UNCHANGED: Importance.QUIET,
}
_MODEL_TOLERANCE = 0.05
"""The model is not asked to see smaller changes."""


@dataclass(frozen=True, eq=False)
class ForecastRow:
    run: Run
    forecast: Forecast

    metric = label = TIME
    status = Status.OK
    notes = ()

    @property
    def name(self) -> str:
        return self.forecast.name

    @property
    def gpu(self) -> str:
        return gpu_name(self.forecast.gpu)

    @property
    def verdict(self) -> Verdict:
        return self.forecast.verdict

    @property
    def muted(self) -> bool:
        return self.forecast.muted

    @property
    def fails(self) -> bool:
        return self.forecast.fails

    @property
    def reason(self) -> str:
        return self.forecast.reason or ""

    @property
    def wrong_output(self) -> bool:
        """The emulator's spot check failed. Without a GPU, no other check is made."""
        return self.forecast.wrong_output

    @property
    def is_failure(self) -> bool:
        """The case did not build or launch, which its result already says."""
        if not self.run.untimed or self.verdict is not Verdict.INCOMPARABLE:
            return False
        return any(result.name == self.name and result.status.failed for result in self.run.results)

    @cached_property
    def importance(self) -> Importance:
        forecast = self.forecast
        if self.muted:
            return Importance.OTHER
        if forecast.verdict is Verdict.UNCLEAR and forecast.low is not None:
            return (
                leaning(forecast.ratio, forecast.low, forecast.high, _MODEL_TOLERANCE) or Importance.UNDECIDED
            )
        return _IMPORTANCE.get(forecast.verdict, Importance.OTHER)

    @property
    def rank(self) -> Rank:
        return rank_of(self.importance, self.forecast.ratio, alert=self.fails)

    @property
    def _changed(self) -> bool:
        return self.importance.is_change or self.verdict in (Verdict.SLOWER, Verdict.FASTER)

    @property
    def change(self) -> str:
        if self.wrong_output:
            return "wrong output"
        if not self._changed:
            return "no forecast" if self.verdict is Verdict.INCOMPARABLE else self.verdict
        if not self.size:
            return direction("s", worse=self.verdict is Verdict.SLOWER)
        return f"{'perhaps' if self.verdict is Verdict.UNCLEAR else 'about'} {self.size}"

    @property
    def size(self) -> str:
        return "" if self.forecast.ratio is None else describe_change(self.forecast.ratio, rough=True)

    @property
    def interval(self) -> str:
        ratio, low, high = self.forecast.ratio, self.forecast.low, self.forecast.high
        if ratio is None or low is None or high is None:
            return ""
        return describe_interval(ratio, low, high, rough=True, alone=not self._changed)

    @cached_property
    def resource_changes(self) -> str:
        """`registers 16 → 40, occupancy 100% → 75%`. These come from the compiler, not from the model."""
        base, head = self.forecast.resources.get("base"), self.forecast.resources.get("head")
        if base is None or head is None:
            return ""
        sides = {name: (show(base), show(head)) for name, show in _RESOURCES.items()}
        return ", ".join(f"{name} {old} → {new}" for name, (old, new) in sides.items() if old != new)
