"""Cases that are commands: built once for each side, then run alone or in alternation with the base's."""

from bench.backends.command.measure import measure_programs

__all__ = ["measure_programs"]
