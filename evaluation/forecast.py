"""Hold the forecast against the times that real cards took, with PoCL's ratio beside it as the baseline.

    python -m evaluation.forecast --gpu h100 [--part fitting] [--list]

It needs no card: the times and Nsight Compute's counters are stored with the corpus.
"""

import argparse
import json
import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from bench.analysis.forecast.model import total_by
from bench.analysis.forecast.verdict import TOLERANCE, forecast
from bench.analysis.profile import Profile, load_profile
from bench.model import Forecast, Verdict
from bench.stats.verdict import Interval
from evaluation.forecast_counts import Counted, add_cache_option, count_all
from evaluation.forecast_nsight import counters_file
from evaluation.forecast_pairs import FITTING, LANGUAGES, SET_ASIDE, Pair, kernels, pairs, timings
from evaluation.tables import print_columns

LARGE = 1.25
_CALLS = (Verdict.SLOWER, Verdict.FASTER)
_NSIGHT = {
    "global requests": (("load_requests", "store_requests"),) * 2,
    "global sectors": (("load_sectors", "store_sectors"),) * 2,
    "shared wavefronts": (("shared_wavefronts",), ("shared_load_wavefronts", "shared_store_wavefronts")),
    "instructions": (("instructions",),) * 2,
    "sectors read from L2": (("l2_load_sectors", "stack_missed_sectors"), ("l2_read_sectors",)),
    "bytes read from DRAM": (("dram_read_bytes",),) * 2,
}
"""Our counters, and the names in forecast_nsight.METRICS that they should add up to."""
_LEAST_COUNT = 10_000
"""Below it, Nsight mostly counts the launch's own traffic."""


@dataclass(frozen=True)
class Outcome:
    pair: Pair
    measured: float
    said: Forecast

    @property
    def truth(self) -> Verdict:
        return Verdict.SLOWER if self.measured > 1 else Verdict.FASTER

    @property
    def error(self) -> float:
        """A pair without a ratio counts as wholly wrong."""
        return abs(self.said.ratio / self.measured - 1) if self.said.ratio else math.inf

    @property
    def is_covered(self) -> bool:
        return (self.said.low or math.inf) <= self.measured <= (self.said.high or 0)

    @property
    def names_the_cause(self) -> bool:
        first, lines = next(iter(self.said.causes), None), self.pair.lines
        return first is not None and first.kind == self.pair.edit.cause and (not lines or first.line in lines)

    def is_beyond(self, factor: float) -> bool:
        return abs(math.log(self.measured)) >= math.log(factor)


def forecast_of(pair: Pair, counted: Counted, profile: Profile) -> Forecast:
    base, head = counted[pair.base.name], counted[pair.head.name]
    if isinstance(base, str) or isinstance(head, str):
        reason = base if isinstance(base, str) else str(head)
        return Forecast(name=pair.name, gpu=profile.name, verdict=Verdict.INCOMPARABLE, reason=reason)
    return forecast(pair.name, base, head, profile)


def taken_as_forecast(pair: Pair, ratio: float) -> Forecast:
    """What a reader concludes who takes the CPU's ratio for the GPU's."""
    verdict = Interval(ratio, ratio).direction(TOLERANCE) or Verdict.SAME
    return Forecast(name=pair.name, gpu="pocl", verdict=verdict, ratio=ratio)


def figures(outcomes: Sequence[Outcome]) -> dict[str, str]:
    large = [one for one in outcomes if one.is_beyond(LARGE)]
    small = [one for one in outcomes if not one.is_beyond(1 + TOLERANCE)]
    # A cause that was planted but cost the card nothing is not there to be named.
    planted = [one for one in large if one.pair.edit.cause and one.measured > 1]
    is_forecast = any(one.said.low for one in outcomes)
    return {
        f"Changes of {LARGE}× or more, called in the right direction": _share(
            large, lambda one: one.said.verdict is one.truth
        ),
        "Called in the opposite direction": _share(
            large, lambda one: one.said.verdict in _CALLS and one.said.verdict is not one.truth
        ),
        "Changes under 5% called slower or faster": _share(small, lambda one: one.said.verdict in _CALLS),
        "Median error of the ratio": f"{statistics.median(one.error for one in outcomes):.1%}",
        f"The same, of changes of {LARGE}× or more": f"{statistics.median(one.error for one in large):.1%}",
        "The 90% interval covers the measured ratio": _share(outcomes, lambda one: one.is_covered)
        if is_forecast
        else "",
        "Planted cause named first, on its line": _share(planted, lambda one: one.names_the_cause)
        if is_forecast
        else "",
        "Without a ratio": _share(outcomes, lambda one: not one.said.ratio),
    }


def _share(outcomes: Sequence[Outcome], holds: Callable[[Outcome], bool]) -> str:
    count = sum(map(holds, outcomes))
    return f"{count / len(outcomes):.0%} ({count} of {len(outcomes)})" if outcomes else "none"


def print_targets(outcomes: Sequence[Outcome], part: str) -> None:
    columns = {"All": figures(outcomes)}
    for language in LANGUAGES.values():
        columns[language] = figures([one for one in outcomes if one.pair.head.kernel.language == language])
    on_cpu = timings("pocl", part)
    timed = [(one, ratio) for one in outcomes if (ratio := one.pair.ratio(on_cpu))]
    if baseline := [replace(one, said=taken_as_forecast(one.pair, ratio)) for one, ratio in timed]:
        columns["PoCL's ratio"] = figures(baseline)
    rows = [[name, *(column[name] for column in columns.values())] for name in columns["All"]]
    print_columns(["", *columns], rows)


def print_counters(counted: Counted, gpu: str, part: str) -> None:
    if not (file := counters_file(gpu, part)).exists():
        return
    errors: dict[str, list[float]] = {name: [] for name in (*_NSIGHT, "registers")}
    for variant, real in json.loads(file.read_text()).items():
        if isinstance(counts := counted[variant], str):
            continue
        totals = total_by(
            (name, count * times)
            for launch, times in counts.launches
            for line in launch.lines.values()
            for name, count in line.items()
        )
        for name, (ours, theirs) in _NSIGHT.items():
            if (wanted := sum(real[key] for key in theirs)) >= _LEAST_COUNT:
                errors[name].append(abs(sum(totals[key] for key in ours) / wanted - 1))
        # Nsight reports the least that a launch is given, which is 16.
        registers = max(16, *(launch.occupancy.resources.registers for launch, _ in counts.launches))
        errors["registers"].append(abs(registers / real["registers"] - 1))
    rows = [
        [name, str(len(found)), f"{statistics.median(found):.1%}", str(sum(one <= 0.1 for one in found))]
        for name, found in errors.items()
        if found
    ]
    print_columns(["Against Nsight Compute", "Variants", "Median error", "Within 10%"], rows)


def print_misses(outcomes: Sequence[Outcome]) -> None:
    rows = []
    for one in outcomes:
        large, said = one.is_beyond(LARGE), one.said
        wrong_call = said.verdict is not one.truth if large else said.verdict in _CALLS and one.error > 0.1
        wrong_cause = large and one.measured > 1 and one.pair.edit.cause and not one.names_the_cause
        if wrong_call or wrong_cause or not one.is_covered:
            causes = "; ".join(f"{cause.kind}:{cause.line} {cause.share}" for cause in said.causes)
            planted = f"{one.pair.edit.cause} {sorted(one.pair.lines)}" if wrong_cause else ""
            ratio = f"{said.ratio} ({said.low} to {said.high})" if said.ratio else str(said.reason)
            rows.append([one.pair.name, f"{one.measured:.2f}", said.verdict, ratio, causes, planted])
    print_columns(["Pair", "Measured", "Verdict", "Forecast", "Causes", "Planted, and missed"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--gpu", default="h100")
    parser.add_argument("--part", choices=[SET_ASIDE, FITTING], default=SET_ASIDE)
    parser.add_argument("--list", action="store_true", help="also list the pairs that it gets wrong")
    add_cache_option(parser)
    options = parser.parse_args()
    profile, times = load_profile(options.gpu), timings(options.gpu, options.part)
    counted = count_all(kernels(options.part), profile, options.cache)
    outcomes = [
        Outcome(pair, measured, forecast_of(pair, counted, profile))
        for pair in pairs(options.part)
        if (measured := pair.ratio(times))
    ]
    print_targets(outcomes, options.part)
    print_counters(counted, options.gpu, options.part)
    if options.list:
        print_misses(outcomes)


if __name__ == "__main__":
    main()
