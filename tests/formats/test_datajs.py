import json

import pytest

from bench.errors import InputError
from bench.formats import read_runs
from bench.formats.datajs import PREFIX, DataJs, read_data_js
from bench.model import Commit, Result, Run
from bench.stats.history import against_history
from tests.support.result_files import SAMPLES

URL = "https://example.com/owner/project"


def entry(tool, *points, date=1_700_000_000_000):
    author = {"name": "dev@example.com", "username": "dev", "email": "dev@example.com"}
    commit = {"id": f"{date:040x}", "message": "Tile it\n\nWhy.", "author": author}
    benches = [dict(zip(("name", "value", "unit", "extra"), point, strict=False)) for point in points]
    return {"commit": commit, "date": date, "tool": tool, "benches": benches}


def imported(*entries):
    return read_data_js(
        (PREFIX + json.dumps({"entries": {"Benchmark": entries}}, indent=2)).encode(), "data.js"
    )


def exported(run, earlier=()):
    file = DataJs({"entries": {"Benchmark": list(earlier)}})
    file.append([run], URL)
    return bytes(file)


def rendered(run, earlier=()):
    entries = json.loads(exported(run.replace(commit=Commit(sha="f" * 40)), earlier))["entries"]["Benchmark"]
    return [(point["name"], point["value"], point["unit"]) for point in entries[-1]["benches"]]


def stored_by_the_old_tool(sample):
    """The tool's name and the points, as github-action-benchmark extracts them from one of our samples."""
    if sample.startswith("googlecpp"):
        rows = json.loads((SAMPLES / sample).read_text())["benchmarks"]
        return "googlecpp", [
            (row["name"], row.get("real_time"), "ns/iter", f"iterations: {row.get('iterations')}\ncpu: 1 ns")
            for row in rows
        ]
    if sample == "pytest.json":
        rows = json.loads((SAMPLES / sample).read_text())["benchmarks"]
        return "pytest", [(row["fullname"], row["stats"]["ops"], "iter/sec") for row in rows]
    package = " (example.com/demo/sum)"
    return {
        "go_cpus.txt": (
            "go",
            [
                point
                for time, extra in ((224.2, "2000 times"), (319.6, "2000 times\n2 procs"))
                for point in (
                    (f"BenchmarkAlloc{package}", time, "ns/op\t 0.7500 hit-ratio", extra),
                    (f"BenchmarkAlloc{package} - ns/op", time, "ns/op", extra),
                    (f"BenchmarkAlloc{package} - hit-ratio", 0.75, "hit-ratio", extra),
                )
            ],
        ),
        "go.txt": (
            "go",
            [("BenchmarkSum/n=64 - MB/s", rate, "MB/s") for rate in (2399.35, 1686.32, 2482.05)],
        ),
        "jmh.json": (
            "jmh",
            [('demo.Maps.get ( {"size":"64"} )', *figure) for figure in ((22, "ops/ms"), (46, "us/op"))],
        ),
        "julia.json": ("julia", [("mul/f64", 2500, "ns")]),
        "cargo.txt": ("cargo", [("empty", 1.34, "ns/iter")]),
        "catch2.txt": ("catch2", [("lines 1 2", 24.1405, "us")]),
        "benchmarkjs.txt": ("benchmarkjs", [("join", 2181115, "ops/sec")]),
        "custom.json": ("customSmallerIsBetter", [("parse", 1.5, "ms"), ("binary size", 12, "KiB")]),
    }[sample]


SEAMS = [
    "pytest.json",
    "googlecpp.json",
    "googlecpp_aggregates.json",
    "go.txt",
    "go_cpus.txt",
    "jmh.json",
    "julia.json",
    "cargo.txt",
    "catch2.txt",
    "benchmarkjs.txt",
    "custom.json",
]


@pytest.mark.parametrize("sample", SEAMS)
def test_the_same_output_shows_no_step_and_loses_no_series_at_the_seam(sample):
    tool, points = stored_by_the_old_tool(sample)
    [old] = imported(entry(tool, *points))
    [new] = read_runs([str(SAMPLES / sample)], tool=tool)
    continued = [one for one in against_history(new, [old]).comparisons if one.verdict != "new"]
    judged = [result for result in old.results if result.value is not None and result.better != "unknown"]
    assert judged
    assert [one.ratio for one in continued] == pytest.approx([1] * len(judged))


@pytest.mark.parametrize("sample", sorted(set(SEAMS) - {"go.txt", "go_cpus.txt", "googlecpp.json"}))
def test_the_export_continues_the_old_charts(sample):
    tool, points = stored_by_the_old_tool(sample)
    exported = rendered(read_runs([str(SAMPLES / sample)], tool=tool)[0])
    for name, value, unit, *_ in points:
        if not name.endswith(("_cv", "_BigO", "_RMS")):
            assert (name, pytest.approx(value), unit) in exported


def test_the_export_of_go_has_a_chart_for_the_line_and_one_for_each_metric():
    assert rendered(read_runs([str(SAMPLES / "go.txt")])[0])[:3] == [
        ("BenchmarkSum/n=64", 213.4, "ns/op"),
        ("BenchmarkSum/n=64 - ns/op", 213.4, "ns/op"),
        ("BenchmarkSum/n=64 - MB/s", 2399.35, "MB/s"),
    ]


def test_an_exported_point_takes_the_unit_of_its_chart():
    run = Run(tool="catch2", results=(Result(name="a", value=1.1e-6, statistic="mean", printed_unit="us"),))
    assert rendered(run, [entry("catch2", ("a", 990, "ns"))]) == [("a", 1100, "ns")]


def test_our_own_runs_export_and_are_recognised_when_imported_again():
    results = [Result(name="saxpy", value=0.5), Result(name="saxpy", metric="wall", value=0.75)]
    run = Run(commit=Commit(sha="f" * 40), results=tuple(results))
    assert rendered(run) == [("saxpy", 0.5, "s"), ("saxpy - wall", 0.75, "s")]
    assert [again.id for again in read_data_js(exported(run), "data.js")] == [run.id]


def test_no_point_is_dropped():
    repeated, namesakes, valueless = imported(
        entry("go", *[("BenchmarkA", time, "ns/op") for time in range(1, 151)], date=1),
        entry("catch2", ("a", 1, "s"), ("a", 2, "s"), date=2),
        entry("googlecpp", ("a", None, "ns/iter"), date=3),
    )
    assert len(repeated.results[0].samples) == 150
    assert [(result.name, result.value) for result in namesakes.results] == [("a", 1), ("a #2", 2)]
    assert valueless.results[0].status == "skipped"


def test_runs_come_oldest_first_with_ids_that_do_not_depend_on_their_neighbours():
    first, second = (entry("cargo", ("a", 1, "ns/iter"), date=date) for date in (1, 2))
    ids = [run.id for run in imported(second, first, second)]
    assert len(set(ids)) == 3
    assert ids[:2] == [imported(first)[0].id, imported(second)[0].id]


def test_a_commit_keeps_its_subject_and_no_address():
    [run] = imported(entry("cargo", ("a", 1, "ns/iter")))
    assert (run.commit.subject, run.commit.author) == ("Tile it", "dev")
    assert "@" not in repr(run)


def test_a_file_that_an_editor_saved_reads_the_same():
    text = json.dumps({"entries": {"Benchmark": [entry("cargo", ("a", 1, "ns/iter"))]}}, indent=2)
    saved = f"\ufeff{PREFIX}{text};\n".replace("\n", "\r\n")
    assert read_data_js(saved.encode(), "data.js") == read_data_js(text.encode(), "data.json")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<html>", "data.js:1: this is no data.js"),
        (PREFIX + '{\n"entries": {"a": [', r"data.js:2:19: the JSON is cut short"),
        (PREFIX + '{\n<<<<<<< HEAD\n"entries": {}}', "data.js:2:1: invalid JSON at '<<<"),
        (PREFIX + '{"entries": {}}\n' + PREFIX + "{}", "more after the history's end"),
        (json.dumps({"entries": {"a": [entry("go", *[("A", 1.7e308, "s/op")] * 2)]}}), "'A' has a figure"),
        (PREFIX + '{"entries": {"a": [{"date": 1}]}}', r"at entries\['a'\]\[0\].commit: it is missing"),
    ],
)
def test_a_damaged_file_is_refused_rather_than_taken_for_empty(text, message):
    with pytest.raises(InputError, match=message):
        read_data_js(text.encode(), "data.js")


def test_a_date_in_seconds_is_the_same_moment():
    in_seconds, usual = (
        imported(entry("go", ("a", 1, "ns/op"), date=date))[0] for date in (17 * 10**8, 17 * 10**11)
    )
    assert in_seconds.measured_at == usual.measured_at
