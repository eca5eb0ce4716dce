"""How the evaluations print their figures."""

from collections.abc import Iterable, Sequence

from bench.stats.sensitivity import binomial_interval

Row = tuple[str, str, str, bool]
"""What was measured, its target, the figure, and whether that meets the target."""


def print_table(rows: Iterable[Row]) -> None:
    print("| Measure | Target | Figure | |\n|---|---|---|---|")
    for measure, target, figure, met in rows:
        print(f"| {measure} | {target} | {figure} | {'met' if met else 'missed'} |", flush=True)


def print_columns(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (heads, ["---"] * len(heads), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)


def share(outcomes: Iterable[bool]) -> str:
    """The count of true outcomes, with the exact 95% interval of their rate."""
    counted = list(outcomes)
    if not counted:
        return "not run"
    low, high = binomial_interval(sum(counted), len(counted))
    return f"{sum(counted)} of {len(counted)} ({low:.1%} to {high:.1%})"
