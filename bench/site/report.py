"""One self-contained HTML file for the runs of one job, made of the site's own parts."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from bench.destination import open_for_writing
from bench.model import Comparison, Result, Run
from bench.report.devices import gpu_name
from bench.report.efficiency import best_configurations, speedup
from bench.site.chunks import RunTable
from bench.site.overview import Case, case, is_plottable
from bench.site.page import application, chart_library, render
from bench.site.points import column, run_info
from bench.site.storage import DATA, encode


def write_report(runs: Sequence[Run], path: Path) -> None:
    cases = [item for number, run in enumerate(runs) for item in _cases(number, run)]
    content = {
        "runs": RunTable.of(dict(enumerate(map(run_info, runs))), range(len(runs))),
        "parts": [_part(run) for run in runs],
        "cases": cases,
    }
    [data] = encode(f"{DATA}/report.js", content).values()
    # Within JSON the escape means the same, and no name can close the script element.
    scripts = [application(), data.decode().replace("<", r"\u003c")]
    with open_for_writing(path) as file:
        file.write(render("report.html", scripts=[chart_library(), *scripts] if cases else scripts))


def _cases(number: int, run: Run) -> Iterator[Case]:
    info, points = column(run)
    for result in run.results:
        if is_plottable(result.metric, *points[result.key]):
            yield replace(case(result.name, number, info, *points[result.key]), speedup=speedup(result))


def _part(run: Run) -> dict[str, object]:
    comparisons = {comparison.key: comparison for comparison in run.comparisons}
    rows = [_row(run, result, comparisons.pop(result.key, None)) for result in run.results]
    return {
        "suite": run.suite,
        "label": run.testbed.label,
        "rows": rows + [_verdict(removed) for removed in comparisons.values()],
        "forecasts": [one.replace(gpu=gpu_name(one.gpu), resources={}, counters={}) for one in run.forecasts],
        "findings": run.findings,
        "tunings": [
            {"job": job, "choice": choice, "tried": tried, "lead": lead}
            for _, job, choice, tried, lead in best_configurations(run.results)
        ],
        "notes": run.notes,
    }


def _row(run: Run, result: Result, comparison: Comparison | None) -> dict[str, object]:
    means = comparison and comparison.history_of_means
    named = run.commit and result.accepted_at and run.commit.sha.startswith(result.accepted_at)
    return {
        "name": result.name,
        "metric": result.metric,
        "value": result.mean if means else result.value,
        "unit": result.unit,
        "spread": None if result.low is None else (result.low, result.high),
        "status": result.status if result.value is None else None,
        "message": result.message,
        "muted": result.muted,
        "accepted": bool(run.accepted or named),
        "brokenLimit": result.limit if result.breaks_limit else None,
        "unchecked": bool(result.value is not None and result.workload and not result.checked),
        "speedup": speedup(result),
        **(_verdict(comparison) if comparison else {}),
    }


def _verdict(comparison: Comparison) -> dict[str, object]:
    fields = ("name", "metric", "verdict", "likely", "ratio", "low", "high", "mean", "reason", "causes")
    return {"base": comparison.base_value, **{field: getattr(comparison, field) for field in fields}}
