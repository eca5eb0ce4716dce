"""The history's size against that of real data.js files, its largest file, and the cost of an import."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import click

from bench.history.layout import DATA_JS
from bench.site.storage import DATA
from evaluation.history_job import Cost, measured_job, open_branch
from evaluation.tables import Row, print_table
from tests.support.git_server import GitServer
from tests.support.stored_runs import data_js, old_entry, run_at

_MB = 10**6
_SERIES = 100
_PARTS = {"runs": "runs/", "charts": f"{DATA}/", "archive": "archive/"}


def take_over(server: GitServer, name: str, content: bytes) -> tuple[Cost, int]:
    """The cost of the first job on a branch that has this data.js, and how many runs it took in."""
    url = server.create(name)
    server.commit({f"dev/bench/{DATA_JS}": content}, name=name)
    cost = measured_job(url, run_at(10_000))
    with open_branch(url) as branch:
        return cost, branch.history.count() - 1


def file_sizes(server: GitServer, name: str) -> dict[str, int]:
    """Of the data files. The page and its charting library are the same for every history."""
    rows = [
        row.split(None, 4)
        for row in server.git("ls-tree", "-rl", "gh-pages:dev/bench", name=name).splitlines()
    ]
    return {path: int(size) for *_, size, path in rows if path.startswith((DATA_JS, *_PARTS.values()))}


def shares(sizes: Mapping[str, int], whole: int) -> dict[str, float]:
    return {
        part: sum(size for path, size in sizes.items() if path.startswith(prefix)) / whole
        for part, prefix in _PARTS.items()
    }


def _rows(server: GitServer, real: list[Path], cases: int, megabytes: float) -> Iterator[Row]:
    for path in real:
        take_over(server, path.stem, path.read_bytes())
        parts = shares(file_sizes(server, path.stem), path.stat().st_size)
        total = sum(parts.values())
        detail = ", ".join(f"{part} {share:.1%}" for part, share in parts.items())
        yield f"Stored size against {path.name}", "≤ 50%", f"{total:.1%} ({detail})", total <= 0.5

    url = server.create("wide")
    for number in range(2):
        measured_job(url, run_at(number, cases, samples=100))
    largest = max(file_sizes(server, "wide").values())
    measure = f"Largest data file, {cases:,} cases of 100 samples"
    yield measure, "≤ 5 MB", f"{largest / _MB:.1f} MB", largest <= 5 * _MB

    count = 1 + int(megabytes * _MB / len(data_js([old_entry(0, _SERIES)])) * 1.02)
    content = data_js([old_entry(number, _SERIES) for number in range(count)])
    cost, taken = take_over(server, "long", content)
    largest = max(file_sizes(server, "long").values())
    measure = f"First job on a {len(content) / _MB:.0f} MB data.js"
    yield f"{measure}: runs taken in", f"{count:,}", f"{taken:,}", taken == count
    yield f"{measure}: time", "< 20 s", f"{cost.seconds:.1f} s", cost.seconds < 20
    yield f"{measure}: memory", "< 1,000 MB", f"{cost.memory / _MB:.0f} MB", cost.memory < 1000 * _MB
    yield f"{measure}: largest data file", "≤ 5 MB", f"{largest / _MB:.1f} MB", largest <= 5 * _MB


@click.command(help=f"{__doc__} FOLDER holds the real files, as *.js.")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cases", default=10_000, show_default=True)
@click.option("--megabytes", default=30.0, show_default=True, help="The size of the made-up data.js.")
def main(folder: Path, cases: int, megabytes: float) -> None:
    with tempfile.TemporaryDirectory() as root, GitServer(Path(root)) as server:
        print_table(_rows(server, sorted(folder.glob("*.js")), cases, megabytes))


if __name__ == "__main__":
    main()
