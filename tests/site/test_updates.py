"""An update touches little, loses nothing, and gives what a rebuild gives."""

import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.history.files import Folder
from bench.history.folder import HistoryFolder
from bench.model import Better, Shard
from bench.site import SiteOptions, chunks, series, stream, update
from bench.site.index import options_of
from tests.support.charted_runs import OPTIONS, build, case, contents, publish, rows, run, runs_of, wrong


class Watched(Folder):
    def __init__(self, root):
        super().__init__(root)
        self.calls = self.bytes = 0
        self.written = []

    def read(self, paths):
        found = super().read(paths)
        self.calls += 1
        self.bytes += sum(map(len, found.values()))
        return found

    def write(self, path, content):
        self.written.append(path)
        super().write(path, content)


def never():
    raise AssertionError("the whole history was read")


@st.composite
def histories(draw):
    results = st.sampled_from(
        [
            case("a"),
            case("a", 3),
            case("b"),
            case("c", renamed_from="a"),
            case("d", -2),
            wrong("e"),
            case("f", 0),
            case("f", 5, exact=True),
        ]
    )
    return [
        run(
            draw(st.integers(0, 20)),
            *draw(st.lists(results, unique_by=lambda result: result.name)),
            late=late,
            device=draw(st.sampled_from(["A", "A", "B", None])),
            label=draw(st.sampled_from(["", "", "", "arm"])),
            branch=draw(st.sampled_from(["main", "main", "next", None])),
            shard=draw(st.sampled_from([None, None, Shard(index=1, total=2), Shard(index=2, total=2)])),
            partial=draw(st.booleans()),
        )
        for late in range(draw(st.integers(1, 24)))
    ]


@settings(max_examples=12)
@given(histories(), st.integers(1, 6))
def test_runs_added_in_any_order_and_twice_give_the_files_of_a_rebuild(tmp_path_factory, runs, batch):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_RUNS", 2)
        patch.setattr(chunks, "CHECKPOINT_SERIES", 2)
        patch.setattr(series, "_FINAL_AFTER", 3)
        patch.setattr(chunks, "TILE_SERIES", 2)
        patch.setattr(stream, "_PAGE_ROWS", 2)
        grown = build(tmp_path_factory.mktemp("grown"), [])
        for start in range(0, len(runs), batch):
            update(Folder(grown), runs[max(0, start - 1) : start + batch], never, OPTIONS)
        assert contents(grown) == contents(build(tmp_path_factory.mktemp("whole"), runs))


def test_steps_found_along_the_way_are_those_of_a_rebuild(tmp_path):
    runs = runs_of([1 + number // 45 for number in range(200)])
    grown = build(tmp_path / "grown", runs[:10])
    for start in range(10, 200, 19):
        update(Folder(grown), runs[start : start + 19], never, OPTIONS)
    assert contents(grown) == contents(build(tmp_path / "whole", runs))


def test_an_update_reads_no_more_of_a_long_history_than_of_a_short_one(tmp_path):
    def cost(length):
        files = Watched(build(tmp_path / str(length), runs_of([1.0] * length)))
        update(files, [run(length, 1.0)], never, OPTIONS)
        return files

    short, long = cost(3 * chunks.CHUNK_RUNS + 9), cost(9 * chunks.CHUNK_RUNS + 9)
    assert long.bytes < 1.2 * short.bytes
    assert len(long.written) == len(short.written)


def test_a_wide_suite_rewrites_only_a_few_of_its_runs(tmp_path, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_POINTS", 500)
    runs = [run(number, *(case(f"k{n}") for n in range(50))) for number in range(22)]
    files = Watched(build(tmp_path, runs[:-1]))
    update(files, runs[-1:], never, OPTIONS)
    assert {path.split("/")[3] for path in files.written if path.count("/") == 4} == {"2"}


def test_many_testbeds_share_three_reads(tmp_path):
    def legs(number):
        return [run(number, 1.0, label=f"leg {leg}") for leg in range(12)]

    files = Watched(build(tmp_path, legs(0)))
    update(files, legs(1), never, OPTIONS)
    assert files.calls == 3
    assert [len(row.spark) for row in rows(contents(tmp_path))] == [2] * 12


@pytest.mark.parametrize("name", ["index.js", "chunks.js", "1/checkpoint-1.js", "1/runs.js", "1/0.js"])
@pytest.mark.parametrize(
    "harm",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(path.read_bytes()[:-20]),
        lambda path: path.write_text(path.read_text().replace('.js",', '.js",9')),
    ],
    ids=["missing", "cut short", "another version"],
)
def test_an_unusable_file_is_made_anew_from_the_runs(tmp_path, monkeypatch, name, harm):
    monkeypatch.setattr(chunks, "CHUNK_RUNS", 2)
    runs = [run(0, 1.0, case("gone")), *runs_of([1.0, 1.0, 2.0], start=1)]
    site = build(tmp_path / "site", runs[:3])
    harm(next(site.rglob(name)))
    update(Folder(site), runs[3:], lambda: runs, OPTIONS)
    assert contents(site) == contents(build(tmp_path / "whole", runs))


def test_a_rebuild_leaves_no_data_of_another_history(tmp_path):
    build(tmp_path / "site", [run(0, 1.0, suite="Old")])
    assert contents(build(tmp_path / "site", [run(0, 1.0)])) == contents(
        build(tmp_path / "new", [run(0, 1.0)])
    )


def test_another_tools_page_and_data_stay(tmp_path):
    theirs = {"index.html": b"<p>My own charts</p>", "data.js": b"window.BENCHMARK_DATA = {}"}
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    for number in range(2):
        update(Folder(tmp_path), [run(number, 1.0)], lambda: [run(0, 1.0)], OPTIONS)
    assert theirs.items() <= contents(tmp_path).items()
    assert "kernelwatch/app.js" in (tmp_path / "kernelwatch.html").read_text()


def test_max_items_deletes_nothing(tmp_path):
    runs = runs_of([1.0] * 9)
    build(tmp_path / "site", runs, SiteOptions(max_items=2))
    update(Folder(tmp_path / "site"), [], never, OPTIONS)
    assert contents(tmp_path / "site") == contents(build(tmp_path / "whole", runs))


def test_no_path_is_one_that_jekyll_skips_or_that_a_user_chose(tmp_path):
    build(tmp_path, [run(0, case("_a/../b"), suite="#1", label=".hidden")])
    assert all(re.fullmatch(r"([a-z0-9][a-z0-9.-]*/?)+", path) for path in contents(tmp_path))


def test_values_at_the_ends_of_the_floats_are_charted(tmp_path):
    build(tmp_path, [run(n, case("k", 1e300 if n < 8 else 1e-300, better=Better.HIGHER)) for n in range(16)])
    assert rows(contents(tmp_path))[0].value == 1e-300


def test_the_next_job_upgrades_a_site_that_the_first_release_wrote(tmp_path):
    tests = Path(__file__).parents[1]
    for part in ("history/format1/folder", "site/d40c85a"):
        shutil.copytree(tests / part, tmp_path / "old", dirs_exist_ok=True)
    (tmp_path / "old/kernelwatch/d3-3.5.17.1.js").write_text("// The chart library of that release.")
    assert options_of(Folder(tmp_path / "old")) == OPTIONS

    publish(tmp_path / "old", [run(0, 1.0)])
    stored = list(HistoryFolder(tmp_path / "old").history.runs())
    drawn = contents(build(tmp_path / "new", stored))
    upgraded = contents(tmp_path / "old")
    assert len(stored) == 4
    assert drawn.items() <= upgraded.items()
    assert {path for path in upgraded if path.startswith("kernelwatch/")} <= drawn.keys()
