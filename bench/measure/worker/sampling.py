"""One round of one case: check each side, sample them in balanced random order, check them again."""

import random
import time

from bench.backends.kernel.device import Device
from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.measure.protocol import FIRST_USE_GRACE, HEARTBEAT, Assignment, Measured, Role, Round, Samples
from bench.measure.worker.channel import Channel

_WARM_UP_SHARE = 0.1
_MAX_SAMPLES = 2000


def play(request: Round, assignment: Assignment, device: Device, channel: Channel) -> Measured:
    # Whatever comes of being loaded or allocated first, the sides take turns at it.
    roles = sorted(request.cases, reverse=request.number % 2 == 0)
    plans = {role: _plan(role, request, assignment, device, channel) for role in roles}
    description, unchanged, other_workload = None, False, None
    if request.number == 0 and "base" in plans:
        unchanged = request.skip_unchanged and plans["head"].does_the_same_as(plans["base"])
        other_workload = plans["head"].workload.difference(plans["base"].workload)
        if unchanged or other_workload:
            del plans["base"]

    trials: dict[Role, Trial] = {}
    for role, plan in plans.items():
        channel.stage("checking", role, FIRST_USE_GRACE)
        trials[role] = Trial(plan, next(iter(trials.values()), None))
        trials[role].check(after_timing=False)
    samples = _sample(trials, request.brief if unchanged else request.seconds, channel)
    for role, trial in trials.items():
        channel.stage("checking after timing", role)
        trial.check(after_timing=True)

    if request.number == 0:
        trials.clear()  # The host baseline needs the memory.
        channel.stage("describing the case", "head")
        description = plans["head"].describe()
    return Measured(samples, description, unchanged, other_workload)


def _plan(role: Role, request: Round, assignment: Assignment, device: Device, channel: Channel) -> Plan:
    def stage(activity: str, grace: float) -> None:
        channel.stage(activity, role, grace)

    plan = Plan(request.cases[role], assignment.sides[role], device, assignment.scratch, stage)
    plan.checks  # noqa: B018  A mistake in them is this side's, and so must show now.
    return plan


def _sample(trials: dict[Role, Trial], seconds: float, channel: Channel) -> dict[Role, Samples]:
    """Blocks of ABBA or BAAB, so that neither drift nor following the other favours a side."""
    roles = list(trials)
    blamed = None if roles[1:] else roles[0]
    samples = {role: Samples([], []) for role in roles}
    channel.stage("timing", blamed)
    start = beat = time.perf_counter()
    warm = False
    while True:
        random.SystemRandom().shuffle(roles)
        for role in (*roles, *reversed(roles)):
            on_device, wall = trials[role].sample()
            samples[role].device.append(on_device)
            samples[role].wall.append(wall)
            if time.perf_counter() - beat > HEARTBEAT:
                channel.stage("timing", blamed)
                beat = time.perf_counter()
        elapsed = time.perf_counter() - start
        # For a kernel that fills the round in one block, the check was warm-up enough.
        if elapsed >= seconds or (warm and len(samples[roles[0]].device) >= _MAX_SAMPLES):
            return samples
        if not warm and elapsed >= seconds * _WARM_UP_SHARE:
            samples, warm = {role: Samples([], []) for role in roles}, True
