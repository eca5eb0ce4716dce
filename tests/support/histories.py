"""Runs made from plain numbers, for the tests of verdicts."""

import uuid

import numpy as np

from bench.model import Commit, Result, Run
from bench.stats.history import against_history


def stored(*results, sha=None, parents=(), **fields):
    """A run of its own commit. A bare number is the time of the case `k`."""
    results = tuple(r if isinstance(r, Result) else Result(name="k", value=r) for r in results)
    return Run(commit=Commit(sha=sha or uuid.uuid4().hex, parents=parents), results=results, **fields)


def history(values, **result):
    return [stored(Result(**{"name": "k"} | result, value=value)) for value in values]


def noisy(count, level=1.0, deviation=0.01, seed=0):
    return (level * np.exp(np.random.default_rng(seed).normal(0, deviation, count))).tolist()


def judged(value, past, **result):
    """The run of one value after a history of the same kind."""
    *window, run = history([*past, value], **result)
    return against_history(run, window)
