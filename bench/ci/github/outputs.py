"""The action's outputs, declared once."""

from dataclasses import asdict, dataclass
from typing import Self

from bench.model import Verdict
from bench.report.merge import Merged
from bench.report.outcome import Outcome


@dataclass(frozen=True)
class Outputs:
    """The defaults are those of a step that could not start."""

    verdict: str = "failed"
    cases: int = 0
    slower: int = 0
    faster: int = 0
    unclear: int = 0
    failed: int = 0
    alerts: int = 0
    missing: int = 0
    results_path: str = ""

    @classmethod
    def of(cls, merged: Merged, outcome: Outcome, results_path: str) -> Self:
        return cls(
            verdict=outcome.verdict,
            cases=outcome.cases,
            slower=outcome.counts[Verdict.SLOWER],
            faster=outcome.counts[Verdict.FASTER],
            unclear=outcome.counts[Verdict.UNCLEAR],
            failed=outcome.failures,
            alerts=outcome.alerts,
            missing=sum(leg.last - leg.first + 1 for leg in merged.missing),
            results_path=results_path,
        )

    def by_name(self) -> dict[str, object]:
        return {name.replace("_", "-"): value for name, value in asdict(self).items()}
