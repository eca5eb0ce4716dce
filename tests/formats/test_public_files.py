"""Result files and histories from public projects, each against figures taken from it by other means."""

import csv
import json
from collections import Counter, defaultdict
from statistics import median

import pytest

from bench.errors import InputError
from bench.formats import read_runs
from bench.formats.datajs import PREFIX, DataJs, read_data_js
from tests.support.result_files import read_results, values

SECONDS = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
SCALES = SECONDS | {"ns/iter": 1e-9, "ns/op": 1e-9, "MB/s": 1e6, "Megabytes": 1e6}


def close(expected):
    return pytest.approx(expected, rel=1e-12, abs=0)


def in_base_units(value, unit):
    return 1 / value if unit == "iter/sec" else value * SCALES.get(unit, 1)


def load(path):
    return json.loads(path.read_text(encoding="utf-8").removeprefix(PREFIX))


def table(path, **options):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines(), **options))


def test_every_value_that_github_action_benchmark_extracts(real_data):
    folder = real_data / "gab-extract"
    expected = defaultdict(list)
    for row in table(folder / "EXPECTED.tsv", delimiter="\t", quoting=csv.QUOTE_NONE):
        if "\\t" not in row["unit"]:  # Go's line as a whole, which is there again metric by metric.
            name = row["name"].removesuffix(f" - {row['unit']}")
            expected[row["file"], row["tool"]].append(
                (name, close(in_base_units(float(row["value"]), row["unit"])))
            )
    assert {file for file, _ in expected} == {path.name for path in folder.iterdir()} - {"EXPECTED.tsv"}
    for (file, tool), figures in expected.items():
        [run] = read_runs([str(folder / file)], tool=tool if tool.startswith("custom") else None)
        main = [result for result in run.results if tool == "go" or result.printed_unit]
        assert run.tool == tool
        assert sorted(figures, key=lambda figure: figure[0]) == sorted(
            ((result.name, result.mean or result.value) for result in main), key=lambda figure: figure[0]
        )


def test_google_benchmark_files(real_data):
    paths = [path for path in (real_data / "googlebench").rglob("*.json") if "upstream" not in path.name]
    assert paths
    for path in paths:
        times = defaultdict(list)
        for row in load(path)["benchmarks"]:
            if row["run_type"] == "iteration" and not row.get("error_occurred"):
                times[row["name"]].append(row["real_time"] * SECONDS[row["time_unit"]])
        measured = {name: value for name, value in values(read_results(path)).items() if value is not None}
        assert measured == close({name: median(samples) for name, samples in times.items()})


def test_google_benchmarks_own_fixtures(real_data):
    results = read_results(real_data / "googlebench/upstream_test3_run0.json")
    assert values(results) == close({"BM_One": 10e-9, "BM_Two": 8.5e-9, "short": 8e-9, "medium": 8.5e-9})
    with pytest.raises(InputError, match="real_time is missing"):
        read_results(real_data / "googlebench/upstream_test4_run.json")


def test_a_folder_from_two_machines_gives_two_testbeds(real_data):
    runs = read_runs([str(real_data / "googlebench/kokkos")])
    assert [run.testbed.facts["threads"] for run in runs] == ["2", "4"]
    bandwidth = next(result for result in runs[0].results if result.metric == "FOM: GB/s")
    assert (bandwidth.value, bandwidth.unit, bandwidth.better) == (
        close(15.290300025338759e9),
        "B/s",
        "higher",
    )


def test_julia_files(real_data):
    folder = real_data / "julia"
    groups = json.loads(load(folder / "astar_result.json")["benchmarkgroup"])[1][0][1]["data"]
    assert values(read_results(folder / "astar_result.json")) == close(
        {
            f"{group}/{name}": median(trial[1]["times"]) / 1e9
            for group, node in groups.items()
            for name, trial in node[1]["data"].items()
        }
    )
    times = load(folder / "mlogit_group_trials_bare.json")[1]["data"]["mlogit"][1]["times"]
    assert values(read_results(folder / "mlogit_group_trials_bare.json")) == close(
        {"mlogit": median(times) / 1e9}
    )
    assert values(read_results(folder / "mlogit_estimate_nogroup.json")) == {"benchmark": 0.012157862}


def test_haskell_files(real_data):
    for file, column, scale in (
        ("criterion/torxakis_lts11.5.csv", "Mean", 1),
        ("tasty-bench/brigid_baseline.csv", "Mean (ps)", 1e-12),
    ):
        expected = {row["Name"]: float(row[column]) * scale for row in table(real_data / file)}
        assert values(read_results(real_data / file)) == close(expected)


@pytest.mark.parametrize("file", ["hyperfine/bencher_one.json", "hyperfine/bencher_two.json"])
def test_hyperfine_files(real_data, file):
    expected = {row["command"]: row["median"] for row in load(real_data / file)["results"]}
    assert values(read_results(real_data / file)) == close(expected)


@pytest.mark.parametrize("file", ["pytest/storage_0001.json", "pytest/storage_0030.json"])
def test_pytest_files_from_before_ops_was_stored(real_data, file):
    expected = {row["fullname"]: row["stats"]["median"] for row in load(real_data / file)["benchmarks"]}
    assert values(read_results(real_data / file)) == expected


def test_catch2_with_names_that_wrap_below_their_figures(real_data):
    assert values(read_results(real_data / "catch2/bencher_issue_351.txt")) == {
        "Fibonacci 10": 344e-9,
        "Fibonacci 20 (Unit_assignment / Construction)": 41.731e-6,
        "Fibonacci~ 5!": 36e-9,
        "Fibonacci-15_bench": 3.789e-6,
        "Fibonacci 10 with a long name": 344e-9,
        "Fibonacci 20 (Even More Fibonacci / With a long name)": 41.731e-6,
    }


def test_nvbench_on_two_gpus(real_data):
    path = real_data / "nvbench/test_ref.json"
    runs = read_runs([str(path)])
    assert [run.testbed.hardware for run in runs] == ["Quadro GV100", "Quadro GP100"]
    for device, run in enumerate(runs):
        states = [
            state for one in load(path)["benchmarks"] for state in one["states"] if state["device"] == device
        ]
        summaries = [
            {one["tag"]: one["data"][0]["value"] for one in state["summaries"] or ()} for state in states
        ]
        expected = [float(tags["nv/cold/time/gpu/mean"]) if tags else None for tags in summaries]
        assert [result.value for result in run.results if result.metric == "time"] == expected


@pytest.mark.parametrize("project", ["LuxLib", "vpype", "github-action-benchmark"])
def test_every_point_of_a_history_is_imported_and_exported_again(real_data, project):
    def points(document):
        return {
            (suite, entry["date"], entry["commit"]["id"], point["name"]): in_base_units(
                point["value"], point["unit"].split()[0]
            )
            for suite, entries in document["entries"].items()
            for entry in entries
            for point in entry["benches"]
        }

    path = real_data / f"datajs/{project}.data.js"
    stored, runs = points(load(path)), read_data_js(path.read_bytes(), path.name)
    assert sorted(result.value for run in runs for result in run.results) == close(sorted(stored.values()))
    assert Counter(run.suite for run in runs) == {
        suite: len(its) for suite, its in load(path)["entries"].items()
    }
    (file := DataJs()).append(runs, "")
    exported = points(json.loads(bytes(file)))
    assert {key: exported[key] for key in stored} == close(stored)
