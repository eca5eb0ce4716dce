"""One round of one case: check each side, sample them in balanced random order, check them again."""

import random
import time
from collections import defaultdict
from collections.abc import Iterator

from bench.measure.backend import Context, Key, Trial
from bench.measure.protocol import FIRST_USE_GRACE, HEARTBEAT, Fault, Measured, Role, Round
from bench.model import Verdict

_WARM_UP_SHARE = 0.1

Samples = dict[Role, dict[Key, list[float]]]


def play(request: Round, context: Context) -> Measured:
    with context.backend.prepare(request) as trial:
        _check(trial, request, context, after_timing=False)
        unchanged = trial.unpaired and trial.unpaired.verdict is Verdict.UNCHANGED
        start = time.perf_counter()
        samples = _sample(
            trial, request, request.seconds_if_unchanged if unchanged else request.seconds, context
        )
        seconds = time.perf_counter() - start
        _check(trial, request, context, after_timing=True)
        results = {}
        for role in sorted(_roles(trial, request), reverse=True):
            context.stage("describing the case", role)
            results[role] = trial.results(role, samples[role])
        return Measured(results, seconds, trial.unpaired, trial.differs, trial.disturbed)


def _roles(trial: Trial, request: Round) -> list[Role]:
    return ["head"] if trial.unpaired else list(request.cases)


def _check(trial: Trial, request: Round, context: Context, *, after_timing: bool) -> None:
    for role in _roles(trial, request):
        context.stage("checking after timing" if after_timing else "checking", role, FIRST_USE_GRACE)
        trial.check(role, after_timing=after_timing)


def _sample(trial: Trial, request: Round, seconds: float, context: Context) -> Samples:
    roles, defaults = _roles(trial, request), context.backend.defaults
    blamed = None if roles[1:] else roles[0]
    samples: Samples = {role: defaultdict(list) for role in roles}
    context.stage("timing", blamed)
    start = beat = time.perf_counter()
    warm, pairs = defaults.process_per_sample, 0
    for order in _orders(roles):
        for role in order:
            try:
                sample = trial.sample(role)
            except Fault:
                context.stage("timing", role)
                raise
            for key, value in sample.items():
                samples[role][key].append(value)
            if time.perf_counter() - beat > HEARTBEAT:
                context.stage("timing", blamed)
                beat = time.perf_counter()
        pairs += 1
        elapsed = time.perf_counter() - start
        if pairs % 2:
            # Where one pair of processes fills the round, the next round balances its order.
            if pairs == 1 and defaults.process_per_sample and elapsed >= seconds / 2:
                break
        elif elapsed >= seconds or (warm and pairs >= defaults.most_pairs):
            break  # For a kernel that fills the round in one block, the check was warm-up enough.
        elif not warm and elapsed >= seconds * _WARM_UP_SHARE:
            samples, warm, pairs = {role: defaultdict(list) for role in roles}, True, 0
    return samples


def _orders(roles: list[Role]) -> Iterator[list[Role]]:
    """Blocks of ABBA or BAAB, so that neither drift nor following the other favours a side."""
    generator = random.Random()  # Hooks seed the shared one.
    while True:
        yield roles
        yield roles[::-1]
        roles = generator.sample(roles, len(roles))
