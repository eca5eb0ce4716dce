"""The search, over made-up histories whose every commit has a known time."""

import math
import random
from itertools import accumulate
from operator import mul

import pytest

from bench.model import Verdict
from bench.pipeline.bisect.search import Effort, OutOfTime, Search, Step

COMMITS = [str(number) for number in range(65)]


class History:
    def __init__(self, steps, broken=(), noise=0.0, seed=0, most=math.inf):
        self.times = list(accumulate((steps.get(number, 1) for number in range(65)), mul))
        self.broken, self.noise, self.most = broken, noise, most
        self.random = random.Random(seed)
        self.efforts = []

    def compare(self, base, head, effort):
        if len(self.efforts) >= self.most:
            raise OutOfTime
        self.efforts.append(effort)
        if int(head) in self.broken or int(base) in self.broken:
            return None
        error = self.noise / 2**effort
        ratio = self.times[int(head)] / self.times[int(base)] * math.exp(self.random.gauss(0, error))
        reach = math.exp(2.5 * error)
        if ratio > 1.01 and ratio > math.exp(4 * error):
            return Step(Verdict.SLOWER, ratio, ratio / reach, ratio * reach)
        return Step(
            Verdict.SAME if ratio * reach < 1.03 else Verdict.UNCLEAR, ratio, ratio / reach, ratio * reach
        )

    def search(self, **options):
        total = self.times[-1]
        return Search(COMMITS, self.compare, 0.01, **options).run(Step(Verdict.SLOWER, total, total, total))


def named(found):
    return [(int(one.bad), one.doubt is None) for one in found]


@pytest.mark.parametrize("culprit", [1, 23, 32, 64])
def test_one_step_takes_a_comparison_for_each_halving_and_one_to_confirm(culprit):
    history = History({culprit: 1.05})
    assert named(history.search()) == [(culprit, True)]
    assert history.efforts == [Effort.QUICK] * 6 + [Effort.FULL]


def test_commits_that_do_not_build_are_stepped_over():
    assert named(History({23: 1.05}, broken=range(25, 60)).search()) == [(23, True)]


def test_a_culprit_among_commits_that_do_not_build_is_not_certain():
    [found] = History({23: 1.05}, broken=(22, 23)).search()
    assert (found.good, found.bad) == ("21", "24")
    assert "the 3 commits from 22 to 24" in found.doubt


def test_several_steps_are_all_found_with_their_own_sizes():
    found = History({5: 1.03, 40: 1.2, 41: 1.05, 50: 0.98}).search()
    assert [(one.bad, round(one.step.ratio, 2)) for one in found] == [("5", 1.03), ("40", 1.2), ("41", 1.05)]


def test_a_step_is_told_from_the_gradual_change_around_it():
    found = History(dict.fromkeys(range(1, 65), 1.003) | {30: 1.02}).search()
    assert [(one.bad, one.gradual) for one in found] == [("29", True), ("30", False), ("64", True)]


@pytest.mark.parametrize("each", [1.003, 1.05])
def test_a_gradual_change_blames_no_commit(each):
    [found] = History(dict.fromkeys(range(1, 65), each)).search()
    assert (found.gradual, found.good, found.bad) == (True, "0", "64")


def test_a_commit_that_its_parent_clears_is_not_named():
    histories = [History(dict.fromkeys(range(1, 65), 1.0006), noise=0.01, seed=seed) for seed in range(50)]
    assert sum(found.gradual for history in histories for found in history.search()) >= 48


def test_another_results_culprit_is_tried_first():
    history = History({23: 1.05})
    assert (named(history.search(suspects=["23"])), len(history.efforts)) == ([(23, True)], 1)


def test_what_is_left_when_time_runs_out_is_said():
    [found] = History({23: 1.05}, most=2).search()
    assert found.doubt == "time ran out with the 16 commits from 17 to 32 left"


def test_noise_gets_more_samples_and_never_a_wrong_commit_named_as_certain():
    histories = [History({23: 1.05}, broken=(8, 32, 40), noise=0.015, seed=seed) for seed in range(200)]
    found = [named(history.search()) for history in histories]
    assert {commit for one in found for commit, certain in one if certain} == {23}
    assert sum(one == [(23, True)] for one in found) >= 190
    assert any(Effort.THOROUGH in history.efforts for history in histories)
