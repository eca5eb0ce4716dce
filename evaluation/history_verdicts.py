"""The history rule on public histories, beside the rule "150% of the previous run"."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from bench.formats.datajs import read_data_js
from bench.model import Better, Commit, Result, Run, Testbed, Verdict
from bench.stats.alerts import Thresholds
from bench.stats.ratios import worse_ratio
from bench.stats.replay import replay
from bench.stats.sensitivity import binomial_interval

SPIKES = (1.25, 1.5)
KOKKOS = "changepoint/kokkos_reduction_gcc_series_ns.tsv"
TUNING_RUNS = 500
"""Kokkos's first runs. The constants were chosen on these, and the rest were set aside."""
MOST_ALERTS, FEWEST_FOUND = 0.08, (0.60, 0.85)
_FIRST_SERIES_COLUMN = 5
OURS, WITH_LIKELY, PEER = "`slower`", "`slower` or likely slower", "150% of the previous run"


def read_kokkos(path: Path) -> list[Run]:
    with path.open(newline="", encoding="utf-8") as file:
        return [
            Run(
                commit=Commit(sha=row["commit"]),
                testbed=Testbed(facts={"l2": row["l2_bytes"]}),
                results=tuple(
                    Result(name=name, value=float(value) * 1e-9)
                    for name, value in list(row.items())[_FIRST_SERIES_COLUMN:]
                ),
            )
            for row in csv.DictReader(file, delimiter="\t")
        ]


def with_spikes(runs: Sequence[Run]) -> Iterator[Run]:
    """Each run, after copies of it that are slower throughout and sit on side branches.

    A series' margin depends on the past alone, so this equals planting a spike in one series at a time.
    """
    commits: defaultdict[str, dict[str, Commit]] = defaultdict(dict)
    for run in runs:
        known, sha = commits[run.suite], run.commit.sha if run.commit else run.id
        commit = known.setdefault(sha, Commit(sha=sha, parents=tuple(known)[-1:]))
        for spike in SPIKES if commit.parents else ():
            twin = Commit(sha=f"{run.id}×{spike}", parents=commit.parents)
            results = tuple(_slowed(result, spike) for result in run.results)
            yield Run(suite=run.suite, testbed=run.testbed, commit=twin, branch=str(spike), results=results)
        yield run.replace(commit=commit, branch=None)


def _slowed(result: Result, spike: float) -> Result:
    if result.value is None:
        return result
    factor = 1 / spike if result.better is Better.HIGHER else spike
    return result.replace(value=result.value * factor, mean=None)


class Rates:
    """Alerts on real runs, and planted spikes found."""

    def __init__(self) -> None:
        self._hits: Counter[str | None] = Counter()
        self._trials: Counter[str | None] = Counter()

    def add(self, run: Run, alerts: Sequence[bool]) -> None:
        outcomes = alerts if run.branch else [any(alerts)]
        self._hits[run.branch] += sum(outcomes)
        self._trials[run.branch] += len(outcomes)

    def rate(self, spike: float | None = None) -> float:
        key = str(spike) if spike else None
        return self._hits[key] / self._trials[key]

    def against_targets(self) -> str:
        found = (self.rate(spike) >= least for spike, least in zip(SPIKES, FEWEST_FOUND, strict=True))
        return ", ".join("met" if met else "missed" for met in (self.rate() <= MOST_ALERTS, *found))

    def __str__(self) -> str:
        low, high = binomial_interval(self._hits[None], self._trials[None])
        alerts = f"{self.rate():.1%} ({low:.0%}–{high:.0%})"
        return " | ".join([str(self._trials[None]), alerts, *(f"{self.rate(spike):.1%}" for spike in SPIKES)])


def score(runs: Sequence[Run], skipped: int = 0) -> dict[str, Rates]:
    """Each rule's rates, over the series that the previous commit also has.

    The first `skipped` runs only serve as the others' past.
    """
    rates = {OURS: Rates(), WITH_LIKELY: Rates(), PEER: Rates()}
    values: dict[tuple[str, str], dict[tuple[str, str], float]] = {}
    seen = 0
    for run in replay(with_spikes(runs), Thresholds()):
        assert run.commit
        now = {r.key: r.value for r in run.results if r.value and r.better is not Better.UNKNOWN}
        if run.commit.parents and seen >= skipped:
            before = values[run.suite, run.commit.parents[0]]
            shared = [result for result in run.results if result.key in now and result.key in before]
            alerted = {comparison.key for comparison in run.comparisons if comparison.alert}
            shown = alerted | {one.key for one in run.comparisons if one.likely is Verdict.SLOWER}
            rates[OURS].add(run, [result.key in alerted for result in shared])
            rates[WITH_LIKELY].add(run, [result.key in shown for result in shared])
            rates[PEER].add(run, [worse_ratio(now[r.key], before[r.key], r.better) > 1.5 for r in shared])
        if not run.branch:
            values[run.suite, run.commit.sha] = now
            seen += 1
    return rates


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--held-out", is_flag=True, help="Also score the data that was set aside. Never tune on it.")
def main(data: Path, held_out: bool) -> None:
    kokkos = read_kokkos(data / KOKKOS)
    histories = {"Kokkos, tuning part": (kokkos[:TUNING_RUNS], 0)}
    if held_out:
        histories["Kokkos, set aside"] = kokkos, TUNING_RUNS
        for path in sorted(data.glob("datajs/*.data.js")):
            histories[path.name.removesuffix(".data.js")] = read_data_js(path.read_bytes(), path.name), 0

    print(
        "| History | Rule | Runs | Flagged (95% interval) | 1.25× found | 1.5× found | ≤ 8%, ≥ 60%, ≥ 85% |"
    )
    print("|---|---|--:|--:|--:|--:|---|")
    for name, (runs, skipped) in histories.items():
        for rule, rates in score(runs, skipped).items():
            targets = rates.against_targets() if rule == OURS and name.startswith("Kokkos") else ""
            print(f"| {name if rule == OURS else ''} | {rule} | {rates} | {targets} |", flush=True)


if __name__ == "__main__":
    main()
