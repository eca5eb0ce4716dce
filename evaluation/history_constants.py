"""What each constant of the history rule buys, on the tuning data alone: each is made smaller and larger."""

from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import click
from numpy import mean

from bench.model import Run
from bench.stats import expectation, noise
from evaluation.history_noise import TUNING_SEEDS, false_alarm
from evaluation.history_verdicts import KOKKOS, OURS, SPIKES, TUNING_RUNS, read_kokkos, score

_ALTERNATIVES = {
    (expectation, "SUITE_RISK"): (0.01, 0.04),
    (noise, "LEVEL_RUNS"): (5, 17),
    (noise, "LASTING_JUMP"): (2, 8),
    (noise, "SCALE_RANKS"): (2, 8),
    (noise, "BORROWED_RUNS"): (50, 200),
    (noise, "NOISY_FACTOR"): (1, 8),
    (noise, "WIDEST_MARGIN"): (2, 6),
    (noise, "TAIL_POINTS"): (1, 4),
    (noise, "HEAVIEST_TAIL"): (0.2, 0.8),
    (noise, "PRIOR_POINTS"): (2, 10),
    (noise, "BEND_DOUBT"): (1.5, 6),
    (noise, "PAST_ALARMS"): (0.025, 0.1),
    (noise, "FIRST_MARGIN"): (0.35, 1.4),
}
_NOISES = ("heavy tails", "two modes", "unequal")


def _print_row(title: str, kokkos: Sequence[Run], trials: int) -> None:
    rates = score(kokkos)[OURS]
    seeds = range(TUNING_SEEDS, TUNING_SEEDS + trials)
    alarms = (mean([false_alarm(kind, 20, 200, seed) for seed in seeds]) for kind in _NOISES)
    figures = (rates.rate(), *map(rates.rate, SPIKES), *alarms)
    print(f"| {title} |", " | ".join(f"{figure:.1%}" for figure in figures), "|", flush=True)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--trials", default=300, type=click.IntRange(min=1), show_default=True)
@click.option("--only", metavar="NAME", help="Vary this constant alone.")
def main(data: Path, trials: int, only: str | None) -> None:
    kokkos = read_kokkos(data / KOKKOS)[:TUNING_RUNS]
    print("| Constants | Kokkos: alerting runs | 1.25× found | 1.5× found |", " | ".join(_NOISES), "|")
    print("|---|" + "--:|" * (3 + len(_NOISES)))
    _print_row("As chosen", kokkos, trials)
    for (module, name), values in _ALTERNATIVES.items():
        for value in values if only in (None, name) else ():
            title = f"{name} {value:g}, not {getattr(module, name):.2g}"
            with patch.object(module, name, value):
                _print_row(title, kokkos, trials)


if __name__ == "__main__":
    main()
