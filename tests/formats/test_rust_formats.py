import json

import pytest

from bench.errors import InputError
from bench.formats import read_runs
from tests.support.result_files import SAMPLES, read_results, statuses, text_of, values


def test_criterion_gives_its_estimate_whatever_the_units_of_its_bounds():
    results = read_results(SAMPLES / "criterion_rs.txt")
    assert values(results) == {
        "sum": 1.4259e-6,
        "a name that needs a line of its own": 11.535e-6,
        "scan/bytes": 3.1299e-6,
        "scan/rows": 11.561e-6,
        "broken": None,
    }
    assert (results["sum", "time"].low, results["sum", "time"].high) == (277.48e-9, 3.7356e-6)
    assert values(results, "bandwidth") == {"scan/bytes": 156 * 2**20}
    assert values(results, "throughput") == {"scan/rows": 5.536e6}
    assert statuses(results) == {"broken": "error"}


def test_criterion_name_is_freed_of_what_the_benchmark_printed(read):
    assert values(read(f"loaded 3 tiles{'sum':24}time:   [1.0 ns 2.0 ns 3.0 ns]\n")) == {"sum": 2e-9}


def test_criterion_panic_in_bencher_format_fails_that_benchmark(read):
    text = "test a ... bench: 5 ns/iter (+/- 1)\ntest b ... \nthread 'main' panicked at x.rs:1:1:\n"
    assert statuses(read(text)) == {"b": "error"}


@pytest.mark.parametrize("tool", [None, "cargo"])
def test_every_harness_of_one_cargo_run_is_read(read, tool):
    files = ("cargo.txt", "iai.txt", "divan.txt", "gungraun.txt", "criterion_rs.txt")
    together = read("".join(map(text_of, files)), tool=tool)
    apart = [result.value for file in files for result in read_results(SAMPLES / file).values()]
    assert sorted(map(str, apart)) == sorted(str(result.value) for result in together.values())


def test_a_harness_that_the_tool_leaves_out_is_mentioned(write):
    [run] = read_runs([str(write(text_of("iai.txt") + text_of("go.txt")))], tool="iai")
    assert "what go wrote was left out" in run.notes[0]


def test_libtest_figures_are_found_behind_what_the_benchmark_printed(read):
    assert values(read("test a ... loadedbench:   1,500 ns/iter (+/- 1)\n")) == {"a": 1.5e-6}


def test_libtest_json_gives_times_and_failures(read):
    events = [
        {"type": "bench", "name": "sum", "median": 250.5, "deviation": 3, "mib_per_second": 2},
        {"type": "test", "name": "broken", "event": "failed"},
        {"type": "test", "name": "unit", "event": "ignored"},
    ]
    results = read("\n".join(map(json.dumps, events)))
    assert (values(results), values(results, "bandwidth")) == (
        {"sum": 250.5e-9, "broken": None},
        {"sum": 2e6},
    )


def test_iai_instructions_are_exact_and_cache_counts_are_not():
    results = read_results(SAMPLES / "iai.txt")
    assert values(results, "instructions") == {"sum_short": 1165, "sum_long": 105115}
    assert values(results, "estimated_cycles") == {"sum_short": 2378, "sum_long": 184538}
    assert {metric for (_, metric), result in results.items() if result.exact} == {"instructions"}
    assert {result.better for result in results.values()} == {"lower"}


def test_gungraun_gives_this_runs_totals_and_no_other_cases_figures():
    results = read_results(SAMPLES / "gungraun.txt")
    assert values(results, "instructions") == {
        "counts::grid::sum short": 1734,
        "counts::grid::scan": 1000,
        "counts::grid::broken": None,
    }
    assert values(results, "dhat_total_bytes") == {"counts::grid::sum short": 512}


def test_gungraun_json_gives_the_same_series_as_its_text():
    text, from_json = read_results(SAMPLES / "gungraun.txt"), read_results(SAMPLES / "gungraun.json")
    assert from_json == {key: result for key, result in text.items() if key[0].endswith("short")}


def test_divan_names_follow_its_tree():
    results = read_results(SAMPLES / "divan.txt")
    assert values(results) == {
        "tree::collect": 45.6e-9,
        "tree::later": None,
        "tree::scan::Vec<u8>::64": 12.8e-9,
        "tree::scan::Vec<u8>::4096": 998e-9,
        "tree::scan::chatty": 90,
        "tree::nothing": 0,
    }
    assert results["tree::scan::Vec<u8>::4096", "time"].mean == 1.02e-6
    assert statuses(results) == {"tree::later": "skipped"}


def test_divan_counters_and_allocations_are_metrics():
    results = read_results(SAMPLES / "divan.txt")
    assert {metric: result.value for (_, metric), result in results.items() if metric != "time"} == {
        "max_alloc_count": 1,
        "max_alloc_bytes": 1024,
        "alloc_count": 2,
        "alloc_bytes": 1536,
        "bandwidth": 5e9,
        "throughput": 5e9,
    }


def test_divan_panic_fails_the_running_benchmark(read):
    text = text_of("divan.txt").partition("loaded")[0] + "\nthread 'main' panicked at tree.rs:9:5:\n"
    assert statuses(read(text))["tree::scan::chatty"] == "error"


@pytest.mark.parametrize(
    ("sample", "end"),
    [("divan.txt", "990 ns"), ("iai.txt", "184183"), ("criterion_rs.txt", "[277.48 ns 1.4")],
)
def test_truncated_output_is_refused(read, sample, end):
    with pytest.raises(InputError, match="cut short"):
        read(text_of(sample).partition(end)[0] + end)
