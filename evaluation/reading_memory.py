"""The memory that reading a CSV takes, against its size."""

import multiprocessing
import resource
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click

from bench.formats import read_runs
from evaluation.tables import Row, print_table

_TARGET = 10
_MB = 10**6


def write_table(path: Path, cases: int, rows: int) -> None:
    with path.open("w") as file:
        file.write("name,value,unit\n")
        file.writelines(f"spmv[n={row % cases}],{1 + row % 997 / 7:.4f},ms\n" for row in range(rows))


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def _memory_to_read(path: Path) -> int:
    before = _peak_bytes()
    read_runs([str(path)])
    return _peak_bytes() - before


def _rows(folder: Path, rows: int) -> Iterator[Row]:
    most = rows // 2
    for cases, count in ((1, rows), (1000, rows), (most, rows), (most, most)):
        write_table(path := folder / "results.csv", cases, count)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh_process:
            used = fresh_process.submit(_memory_to_read, path).result()
        size = path.stat().st_size
        measure = f"{count:,} rows, {count // cases:,} to a case, {size / _MB:.0f} MB"
        yield measure, f"≤ {_TARGET}×", f"{used / size:.1f}× ({used / _MB:.0f} MB)", used <= _TARGET * size


@click.command(help=__doc__)
@click.option("--rows", default=400_000, show_default=True)
def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(_rows(Path(folder), rows))


if __name__ == "__main__":
    main()
