"""The paired test for programs, whose turns are so long that a neighbour's load may cover only one side's."""

import math
from statistics import median

from bench.stats.paired import INTERVAL_TAIL, LOOKS, PairedTest
from bench.stats.ratios import same_band
from bench.stats.trimmed import Estimate, trimmed_mean

_WILD = math.log(1.25)
"""A round this far from the others had one side in a spell of load, and the other not."""
_CALM = math.log(1.025)
"""How far a calm round's level may lie above that of the calmest few."""
_STRAY_SHARE = 0.2
_AGREEMENT_TAIL = 0.025
_WAYS_TO_WEIGH = 3
"""Each has its own chance of a false alarm."""


class LongTurnsTest(PairedTest):
    """Sets disturbed rounds aside, where the rest say the same as all rounds but more precisely."""

    def __init__(self, tolerance: float, family: int) -> None:
        super().__init__(tolerance, family * _WAYS_TO_WEIGH)
        self._levels: list[float] = []

    def add_turns(self, ratio: float, level: float) -> None:
        """`level` is the mean logarithm of both sides' values, with the sign that makes larger worse.

        Either side's bad luck raises it alike, so choosing rounds by it favours neither.
        """
        self._levels.append(level)
        self.add(ratio)

    def _weigh(self) -> Estimate:
        plain = super()._weigh()
        agreeing = [
            estimate
            for estimate in (self._calm_rounds(), self._without_wild_rounds())
            if abs(estimate.centre - plain.centre) <= plain.reach(_AGREEMENT_TAIL)
        ]
        return min([plain, *agreeing], key=lambda estimate: estimate.reach(INTERVAL_TAIL))

    def _calm_rounds(self) -> Estimate:
        limit = max(sorted(self._levels)[: LOOKS[0]]) + _CALM
        rounds = zip(self._logs, self._levels, strict=True)
        return trimmed_mean([log for log, level in rounds if level <= limit], 0)

    def _without_wild_rounds(self) -> Estimate:
        """Trimming ordinary rounds too would cost power, and err on two modes."""
        wild = max(self._beyond(median(self._logs), _WILD))
        return trimmed_mean(self._logs, min(wild, int(self.rounds * _STRAY_SHARE)))

    def _surely_same(self) -> bool:
        """Bad luck that keeps to one side may be a change that shows in only some runs."""
        below, above = self._beyond(0, same_band(self._tolerance))
        return abs(above - below) <= self.rounds * _STRAY_SHARE and super()._surely_same()

    def _beyond(self, centre: float, distance: float) -> tuple[int, int]:
        """How many rounds lie that far below it, and how many above."""
        return (
            sum(log < centre - distance for log in self._logs),
            sum(log > centre + distance for log in self._logs),
        )
