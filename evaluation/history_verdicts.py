"""The history rule on public histories, beside the rule "150% of the previous run"."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from bench.formats.datajs import read_data_js
from bench.model import Better, Commit, Result, Run, Testbed
from bench.stats.alerts import Thresholds
from bench.stats.ratios import worse_ratio
from bench.stats.replay import replay
from bench.stats.sensitivity import binomial_interval

SPIKES = (1.25, 1.5)
KOKKOS = "changepoint/kokkos_reduction_gcc_series_ns.tsv"
_MOST_ALERTS, _FEWEST_FOUND = 0.16, (0.50, 0.65)
_FIRST_SERIES_COLUMN = 5


def read_kokkos(path: Path, *, with_hardware: bool) -> list[Run]:
    with path.open(newline="", encoding="utf-8") as file:
        return [
            Run(
                commit=Commit(sha=row["commit"]),
                testbed=Testbed(facts={"l2": row["l2_bytes"]} if with_hardware else {}),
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


class Tally:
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

    def meets_target(self) -> bool:
        found = all(self.rate(spike) >= least for spike, least in zip(SPIKES, _FEWEST_FOUND, strict=True))
        return found and self.rate() <= _MOST_ALERTS

    def __str__(self) -> str:
        low, high = binomial_interval(self._hits[None], self._trials[None])
        alerts = f"{self.rate():.1%} ({low:.0%}–{high:.0%})"
        return " | ".join([str(self._trials[None]), alerts, *(f"{self.rate(spike):.1%}" for spike in SPIKES)])


def score(runs: Sequence[Run]) -> tuple[Tally, Tally]:
    """Our rule's tally and the previous-run rule's, over the series that the previous commit also has."""
    ours, theirs = Tally(), Tally()
    values: dict[tuple[str, str], dict[tuple[str, str], float]] = {}
    for run in replay(with_spikes(runs), Thresholds()):
        assert run.commit
        now = {r.key: r.value for r in run.results if r.value and r.better is not Better.UNKNOWN}
        if not run.branch:
            values[run.suite, run.commit.sha] = now
        if run.commit.parents:
            before = values[run.suite, run.commit.parents[0]]
            shared = [result for result in run.results if result.key in now and result.key in before]
            alerted = {comparison.key for comparison in run.comparisons if comparison.alert}
            ours.add(run, [result.key in alerted for result in shared])
            theirs.add(run, [worse_ratio(now[r.key], before[r.key], r.better) > 1.5 for r in shared])
    return ours, theirs


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--runs", "limit", type=click.IntRange(min=2), help="Use only each history's first runs.")
def main(data: Path, limit: int | None) -> None:
    histories = {
        "Kokkos": read_kokkos(data / KOKKOS, with_hardware=True),
        "Kokkos, hardware withheld": read_kokkos(data / KOKKOS, with_hardware=False),
    }
    for path in sorted(data.glob("datajs/*.data.js")):
        histories[path.name.removesuffix(".data.js")] = read_data_js(path.read_bytes(), path.name)

    print("| History | Rule | Runs | With an alert (95% interval) | 1.25× found | 1.5× found | Target |")
    print("|---|---|--:|--:|--:|--:|---|")
    for name, runs in histories.items():
        ours, theirs = score(runs[:limit])
        target = f"≤ 16%, ≥ 50%, ≥ 65%: {'met' if ours.meets_target() else 'missed'}"
        print(f"| {name} | Kernelwatch | {ours} | {target if name.startswith('Kokkos') else ''} |")
        print(f"| | 150% of previous | {theirs} | |")


if __name__ == "__main__":
    main()
