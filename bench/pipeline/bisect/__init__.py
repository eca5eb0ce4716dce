"""Find the commits that made a suite's results slower, without touching the checkout."""

from bench.pipeline.bisect.culprits import bisect

__all__ = ["bisect"]
