"""The best that a fixed margin for each series can do on Kokkos, when it is chosen knowing every run."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy import sparse
from scipy.optimize import LinearConstraint, milp

from bench.model import Run
from bench.stats.expectation import WINDOW
from bench.stats.noise import Floats, levels
from evaluation.history_verdicts import FEWEST_FOUND, KOKKOS, MOST_ALERTS, SPIKES, TUNING_RUNS, read_kokkos


class Outcome(NamedTuple):
    flagged: float
    found: list[float]
    """For each of the spikes."""


def rises(runs: Sequence[Run], spike: float = 1) -> Floats:
    """The margin below which each series (a column) of each run (a row) alerts, with a spike planted.

    As in the rule, a run is held against its machine's level, or against a previous run that had moved.
    """
    values = np.log([[result.value or math.nan for result in run.results] for run in runs])
    found = np.full(values.shape, -np.inf)
    earlier: defaultdict[str, list[int]] = defaultdict(list)
    for number, run in enumerate(runs):
        if window := earlier[run.testbed.fingerprint][-WINDOW:]:
            value = values[number] + math.log(spike)
            whole, last = value - levels(values[window].T), value - values[window[-1]]
            found[number] = np.where(last <= whole / 2, np.minimum(last, whole), whole)
        earlier[run.testbed.fingerprint].append(number)
    return found


class Margins:
    """An integer program. Its variables say which margin each series takes, and then which runs alert."""

    def __init__(self, real: Floats, planted: Sequence[Floats]) -> None:
        runs, count = real.shape
        # Between two real rises, the lower margin finds more for the same alerts: no others need trying.
        choices = [np.unique(np.maximum(column, 0)) for column in real.T]
        series = np.repeat(np.arange(count), [len(margins) for margins in choices])
        margins = np.concatenate(choices)
        self._flagged = np.r_[np.zeros(len(margins)), np.full(runs, 1 / runs)]
        self._found = np.array(
            [np.r_[(one[:, series] > margins).mean(axis=0) / count, np.zeros(runs)] for one in planted]
        )
        one_each = sparse.block_diag([np.ones((1, len(own))) for own in choices])
        alerts = sparse.block_diag(
            [column[:, None] > own for column, own in zip(real.T, choices, strict=True)]
        )
        flags = sparse.vstack([sparse.identity(runs)] * count)
        self._constraints = [
            LinearConstraint(sparse.hstack([one_each, sparse.coo_array((count, runs))]), 1, 1),
            LinearConstraint(sparse.hstack([alerts, -flags]), ub=0),
        ]

    def quietest(self, fewest_found: Sequence[float]) -> Outcome:
        return self._best(self._flagged, LinearConstraint(self._found, lb=fewest_found))

    def keenest(self, spike: int, most_flagged: float) -> Outcome:
        """`spike` is the place, among those planted, of the one to find most often."""
        return self._best(-self._found[spike], LinearConstraint(self._flagged, ub=most_flagged))

    def _best(self, cost: Floats, goal: LinearConstraint) -> Outcome:
        solved = milp(cost, constraints=[*self._constraints, goal], integrality=1, bounds=(0, 1))
        if not solved.success:
            raise click.ClickException(solved.message)
        chosen = solved.x.round()
        return Outcome(float(self._flagged @ chosen), (self._found @ chosen).tolist())


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--held-out", is_flag=True, help="Use the runs that were set aside. Never tune on them.")
def main(data: Path, held_out: bool) -> None:
    runs = read_kokkos(data / KOKKOS)[: None if held_out else TUNING_RUNS]
    real, *planted = (rises(runs, spike)[TUNING_RUNS if held_out else 1 :] for spike in (1, *SPIKES))
    margins = Margins(real, planted)
    outcomes = {"Fewest flagged, finding what the targets ask": margins.quietest(FEWEST_FOUND)}
    for place, spike in enumerate(SPIKES):
        outcomes[f"Most {spike}× found, flagging {MOST_ALERTS:.0%}"] = margins.keenest(place, MOST_ALERTS)

    print("| Margins chosen for | Flagged | 1.25× found | 1.5× found |")
    print("|---|--:|--:|--:|")
    for goal, (flagged, found) in outcomes.items():
        print(f"| {goal} |", " | ".join(f"{rate:.1%}" for rate in (flagged, *found)), "|")


if __name__ == "__main__":
    main()
