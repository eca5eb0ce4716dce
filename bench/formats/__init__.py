"""Other harnesses' result files, and our own, as runs."""

from bench.formats.files import find_files
from bench.formats.folders import result_files
from bench.formats.harnesses import TOOLS
from bench.formats.runs import read_runs

__all__ = ["TOOLS", "find_files", "read_runs", "result_files"]
