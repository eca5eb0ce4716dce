"""Fit the forecast's few free constants, and its interval, to the fitting kernels' times on an H100.

    python -m evaluation.forecast_fit

It prints what belongs in `Fit` (model.py) and the margins (verdict.py). It never reads the kernels set aside.
"""

import argparse
import math
from dataclasses import astuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from bench.analysis.forecast.counters import CaseCounts
from bench.analysis.forecast.model import FIT, Estimate, Fit, estimate
from bench.analysis.forecast.verdict import REPEATABILITY, novelty
from bench.analysis.profile import load_profile
from evaluation.forecast_counts import add_cache_option, count_all
from evaluation.forecast_pairs import FITTING, kernels, pairs, timings

GPU = "h100"
MISSES_TOWARDS, MISSES_AWAY = 0.055, 0.02
"""The pairs beyond each end. Under 10% in all, since the model's form was chosen on these very kernels."""

_TIMES_WEIGHT = 0.5
"""Ratios are what is forecast, but the times themselves keep each constant's meaning."""
_OUTLIER = 0.1


class Fitting:
    def __init__(self, counts: dict[str, CaseCounts]) -> None:
        self._counts = counts
        self._profile = load_profile(GPU)
        self._times = timings(GPU, FITTING)
        self._pairs = [pair for pair in pairs(FITTING) if {pair.base.name, pair.head.name} <= counts.keys()]

    def constants(self) -> Fit:
        def residuals(logarithms: NDArray[np.float64]) -> list[float]:
            errors = self._errors(self._estimates(Fit(*np.exp(logarithms))))
            of_ratios = [errors[pair.head.name] - errors[pair.base.name] for pair in self._pairs]
            return of_ratios + [_TIMES_WEIGHT * error for error in errors.values()]

        found = least_squares(residuals, np.log(astuple(FIT)), loss="soft_l1", f_scale=_OUTLIER, ftol=1e-3)
        return Fit(*(float(f"{value:.3g}") for value in np.exp(found.x)))

    def margins(self, fit: Fit) -> tuple[float, float]:
        """The least that leave no more pairs beyond each end than is allowed."""
        estimates = self._estimates(fit)
        errors = self._errors(estimates)
        overstated, scales = [], []
        for pair in self._pairs:
            base, head = estimates[pair.base.name], estimates[pair.head.name]
            too_high = errors[pair.head.name] - errors[pair.base.name]
            overstated.append(too_high if head.seconds >= base.seconds else -too_high)
            scales.append(max(novelty(base, head), 1e-9))
        towards, away = (
            float(np.quantile((sign * np.array(overstated) - REPEATABILITY) / scales, 1 - misses))
            for sign, misses in ((1, MISSES_TOWARDS), (-1, MISSES_AWAY))
        )
        return towards, away

    def _estimates(self, fit: Fit) -> dict[str, Estimate]:
        return {name: estimate(counts, self._profile, fit) for name, counts in self._counts.items()}

    def _errors(self, estimates: dict[str, Estimate]) -> dict[str, float]:
        return {name: math.log(one.seconds / self._times[name].median) for name, one in estimates.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_cache_option(parser)
    counted = count_all(kernels(FITTING), load_profile(GPU), parser.parse_args().cache)
    fitting = Fitting({name: counts for name, counts in counted.items() if not isinstance(counts, str)})
    print(fit := fitting.constants())
    print("TOWARDS_SAME = {:.3f}\nAWAY_FROM_SAME = {:.3f}".format(*fitting.margins(fit)))


if __name__ == "__main__":
    main()
