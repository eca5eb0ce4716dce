"""Python's cycle collector, tuned for histories."""

import atexit
import gc


def collect_seldom() -> None:
    """A history is millions of small objects without cycles, which the default scans over and over."""
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)  # Or else it scans them all once more, on the way out.
