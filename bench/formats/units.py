"""Units as harnesses print them, and what they come to in base units."""

import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from bench.model import TIME, Better

_SECONDS = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds"), 1e-3),
    **dict.fromkeys(("us", "μs", "usec", "micros", "microsecond", "microseconds"), 1e-6),
    **dict.fromkeys(("ns", "nsec", "nanos", "nanosecond", "nanoseconds"), 1e-9),
    **dict.fromkeys(("ps", "psec", "picosecond", "picoseconds"), 1e-12),
    **dict.fromkeys(("min", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hour", "hours"), 3600.0),
    **dict.fromkeys(("day", "days"), 86400.0),
}
_PREFIXES = {"": 1.0, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15}
# A symbol's case matters, because Mb is not MB. A word's does not.
_BYTE_SYMBOLS = {f"{prefix}B": scale for prefix, scale in _PREFIXES.items()} | {
    f"{prefix}iB": 1024.0**power for power, prefix in enumerate("KMGTP", start=1)
}
_BYTE_WORDS = {
    f"{prefix}byte": 1000.0**power for power, prefix in enumerate(("", "kilo", "mega", "giga", "tera"))
}
_FLOPS = {f"{prefix.lower()}flop": scale for prefix, scale in _PREFIXES.items()}
_EXECUTIONS = ("op", "operation", "iter", "iteration", "it", "call", "run")
_THINGS = (*_EXECUTIONS, "1", "req", "request", "item", "elem", "element", "msg", "event", "frame", "char")
_COUNTS = {prefix + thing: scale for thing in _THINGS for prefix, scale in _PREFIXES.items()}
_COSTS = ("cycle", "instruction", "alloc", "allocation")
_SHORTHANDS = {"hz": "1/s", "fps": "1/s", "rps": "1/s", "qps": "1/s"} | {
    f"{flop}s": f"{flop}/s" for flop in _FLOPS
}


@dataclass(frozen=True)
class Unit:
    base: str
    metric: str
    """The name of a figure in this unit, where the harness gives it none."""
    better: Better
    scale: float = 1.0

    def to_base(self, value: float) -> float:
        return value if self.scale == 1 else _rounded(value * self.scale)

    def from_base(self, value: float) -> float:
        return value if self.scale == 1 else _rounded(value / self.scale)


def _rounded(value: float) -> float:
    """Without the last digit, which scaling disturbs, 1.1 us and 1100 ns are the same number."""
    return float(f"{value:.15g}")


def duration(symbol: str) -> str:
    """For harnesses that write minutes and days with one letter."""
    return {"m": "min", "d": "day"}.get(symbol, symbol)


@lru_cache(maxsize=1024)
def parse_unit(printed: str) -> Unit:
    """An unknown unit stays as given and names its own metric, so it is compared only with itself."""
    printed = printed.strip()
    spelled = unicodedata.normalize("NFKC", printed).removesuffix(".").replace(" per ", "/")
    spelled = _SHORTHANDS.get(spelled.lower(), spelled)
    top, slash, bottom = (part.strip() for part in spelled.partition("/"))
    amount = _amount(top)
    if interval := _duration(bottom):
        is_share_of_time = top != "MS" and _duration(top)  # MS/s is megasamples.
        return _rate(top, interval) or Unit(
            printed, printed, Better.UNKNOWN if is_share_of_time else Better.HIGHER
        )
    if amount and (not slash or _singular(bottom) in _EXECUTIONS):
        return amount
    is_cost = amount is not None or _singular(top) in _COSTS
    return Unit(printed, printed or "value", Better.LOWER if is_cost else Better.UNKNOWN)


def _singular(word: str) -> str:
    return word.lower().removesuffix("s")


def _duration(word: str) -> Unit | None:
    seconds = _SECONDS.get(word.lower())
    return Unit("s", TIME, Better.LOWER, seconds) if seconds else None


def _bytes(word: str) -> float | None:
    return _BYTE_SYMBOLS.get(word) or _BYTE_WORDS.get(_singular(word))


def _amount(word: str) -> Unit | None:
    if size := _bytes(word):
        return Unit("B", "memory", Better.LOWER, size)
    if _singular(word) in ("alloc", "allocation"):
        return Unit("allocs", "allocations", Better.LOWER)
    return _duration(word)


def _rate(word: str, interval: Unit) -> Unit | None:
    count = 1.0 if not word or _singular(word) in _THINGS else _COUNTS.get(word[:1] + _singular(word[1:]))
    for scale, base, metric in (
        (_bytes(word), "B/s", "bandwidth"),
        (_FLOPS.get(_singular(word)), "FLOP/s", "flop_rate"),
        (count, "1/s", "throughput"),
    ):
        if scale:
            return Unit(base, metric, Better.HIGHER, scale / interval.scale)
    return None
