"""Small runs for the tests of reports."""

from datetime import UTC, datetime

from bench import model
from bench.model import Cause, Commit, Comparison, Forecast, Method, Resources, Result, Run, Verdict

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)
BASE = Commit(sha="b" * 40, subject="Tile the loop")
HEAD = Commit(sha="c" * 40, subject="Unroll it")
POCL = model.Testbed(
    facts={
        "cpu": "AMD EPYC",
        "device": "pthread-haswell-AMD EPYC",
        "driver": "Portable Computing Language 3.1",
    }
)
UNCOALESCED = Cause(
    kind="coalescing",
    file="k/transpose.cl",
    line=14,
    base=4,
    head=32,
    message="reads 32 sectors a request, was 4",
)


def case(name, verdict=None, ratio=None, *, comparison=None, **result):
    """A result, with a paired comparison where a verdict is given."""
    defaults = {} if "status" in result else {"value": 0.001 * (ratio or 1), "checked": True}
    fields = {"name": name, "metric": result.get("metric", "time"), "method": Method.PAIRED}
    if ratio:
        fields |= {"ratio": ratio, "low": ratio * 0.99, "high": ratio * 1.01, "base_value": 0.001}
    compared = verdict and Comparison(verdict=Verdict(verdict), **fields | (comparison or {}))
    return Result(name=name, **defaults | result), compared


def run_of(*cases, label="", device="Test CPU", **fields):
    return Run(
        testbed=model.Testbed(label=label, facts={"device": device}),
        results=tuple(result for result, _ in cases if result),
        comparisons=tuple(comparison for _, comparison in cases if comparison),
        **{"measured_at": NOW} | fields,
    )


def forecast(name, verdict, ratio=None, **fields):
    interval = {"ratio": ratio, "low": ratio * 0.8, "high": ratio * 1.25} if ratio else {}
    return Forecast(name=name, verdict=Verdict(verdict), **{"gpu": "h100"} | interval | fields)


def resources(**fields):
    usual = {"registers": 16, "spill_bytes": 0, "stack_bytes": 0, "shared_bytes": 0, "occupancy": 1.0}
    return Resources(**usual | fields)
