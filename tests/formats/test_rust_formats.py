import json
import re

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


def test_criterion_benchmark_that_is_given_up_or_crashes_fails_though_others_follow():
    results = read_results(SAMPLES / "criterion_rs_failures.txt")
    assert statuses(results) == {"aborts": "error", "zero": "error", "untimed": "error"}
    assert "zero time" in results["zero", "time"].message
    assert [name for name, value in values(results).items() if value] == ["first", "before", "after", "sum"]


def test_criterion_zero_time_is_seen_without_stderr(read):
    stdout = re.sub(r"(?m)^(Benchmarking| +Running|error).*\n", "", text_of("criterion_rs_failures.txt"))
    assert statuses(read(stdout)) == {"zero": "error", "untimed": "error"}


def test_criterion_progress_may_run_ahead_of_the_figures(read):
    progress = "".join(f"Benchmarking {name}: Warming up for 3.0 s\n" for name in "ab")
    figures = "".join(f"{name:24}time:   [1.0 ns 2.0 ns 3.0 ns]\n" for name in "ab")
    assert values(read(progress + figures)) == {"a": 2e-9, "b": 2e-9}


@pytest.mark.parametrize("before", ["", "running 0 tests\ntest result: ok.\n"])
@pytest.mark.parametrize(
    ("outcome", "value"),
    [
        ("Criterion.rs ERROR: At least one measurement of benchmark a took zero time per iteration.", None),
        ("Criterion.rs ERROR: error: Failed to access file\nbench: 7 ns/iter (+/- 1)", 7e-9),
        ("FAILED (time limit exceeded)", None),
        ("\n     Running benches/b.rs (target/release/deps/b-01ab)", None),
        ("", None),
    ],
)
def test_bencher_format_fails_a_benchmark_without_figures_though_others_follow(read, before, outcome, value):
    results = read(f"{before}test a ... {outcome}\ntest b ... bench: 5 ns/iter (+/- 1)\n")
    assert values(results) == {"a": value, "b": 5e-9}
    assert statuses(results) == ({} if value else {"a": "error"})


def test_libtest_unit_test_that_prints_into_its_outcome_is_no_failure(read):
    tests = "running 2 tests\ntest a ... loadedok\ntest b ... loadedok\ntest result: ok.\n"
    assert statuses(read(tests + text_of("cargo.txt"))) == {"broken": "error"}


def test_gungraun_case_without_figures_is_mentioned(write):
    [run] = read_runs([str(write("other::grid::lost\n" + text_of("gungraun.txt")))])
    assert any("no figures follow other::grid::lost" in note for note in run.notes)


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
        "tree::collect": 121e-9,
        "tree::later": None,
        "tree::nothing": 0,
        "tree::shared::t=1": 571.6e-9,
        "tree::shared::t=2": 581.2e-9,
        "tree::scan::chatty": 60.81e-9,
        "tree::scan::counted::64": 366.9e-9,
        "tree::scan::sized::String::64": 374.9e-9,
        "tree::scan::sized::String::4096": 26.7e-6,
        "tree::scan::sized::Vec<u8>::64": 463.9e-9,
        "tree::scan::sized::Vec<u8>::4096": 22.96e-6,
    }
    assert statuses(results) == {"tree::later": "skipped"}


def test_divan_median_and_mean_may_differ_in_unit(read):
    text = re.sub(r"(│ 121 ns +│ )\S+ \S+", r"\g<1>1.5 m", text_of("divan.txt"))
    assert read(text)["tree::collect", "time"].mean == 90


def test_divan_counters_and_allocations_are_metrics():
    results = read_results(SAMPLES / "divan.txt")
    sizes = {"max_alloc": 1024, "alloc": 512, "dealloc": 256, "grow": 512, "shrink": 768}
    assert {metric: result.value for (_, metric), result in results.items() if metric != "time"} == {
        **{f"{operation}_count": 1 for operation in sizes},
        **{f"{operation}_bytes": size for operation, size in sizes.items()},
        **dict.fromkeys(("bandwidth", "chars_per_second", "cycles_per_second", "throughput"), 174.4e6),
    }


def test_divan_arguments_may_hold_anything():
    names = values(read_results(SAMPLES / "divan_awkward.txt"))
    assert [name.removeprefix("odd::a_args::") for name in names if "a_args" in name] == [
        *("", " lead", "(ignored)", "5 ns", "a  b", "a  c", "a b", "alloc:"),
        *("same", "same #2", "two", "x │ y", "日本"),
    ]


def test_divan_is_not_misled_by_what_a_benchmark_prints_or_a_panic_that_it_catches():
    times = values(read_results(SAMPLES / "divan_awkward.txt"))
    assert [times[f"odd::{name}"] for name in ("d_print", "e_prints_rows", "g_caught", "k_slow")] == [
        63.39e-9,
        63.25e-9,
        62.93e-9,
        1.1,
    ]


def test_divan_leaves_nothing_out_in_silence():
    [run] = read_runs([str(SAMPLES / "divan_awkward.txt")])
    assert "bandwidth of odd::h_inf" in run.notes[0]
    assert {result.name: result.status for result in run.results if result.status != "ok"} == {
        f"odd::{name}": "skipped" for name in ("c_no_bench", "z_no_bench", "l group::inner", "l group::many")
    }


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("\n" + text_of("divan_panic.txt").partition("broken  \n")[2], "the benchmark panicked"),
        ("error: bench failed, to rerun pass `--bench wrecked`\n", "the benchmark crashed"),
        ("tree" + text_of("divan.txt").partition("\ntree")[2], "the benchmark crashed"),
        ("\n\n", "the function gave its Bencher nothing to run"),
    ],
    ids=["panic", "signal", "no stderr", "returns"],
)
def test_divan_says_why_its_last_benchmark_has_no_figures(read, rest, message):
    results = read(text_of("divan_panic.txt").partition("├─ broken")[0] + "╰─ broken  " + rest)
    assert results["wrecked::before", "time"].value == 77.94e-9
    assert results["wrecked::broken", "time"].message == message


def test_divan_run_twice_gives_samples(read):
    assert read(text_of("divan.txt") * 2)["tree::collect", "time"].samples == (121e-9, 121e-9)


@pytest.mark.parametrize(
    ("sample", "end"),
    [
        ("divan.txt", "571.6 ns"),
        ("divan.txt", "│ 100000\n"),
        ("iai.txt", "184183"),
        ("criterion_rs.txt", "[277.48 ns 1.4"),
    ],
)
def test_truncated_output_is_refused(read, sample, end):
    with pytest.raises(InputError, match="cut short"):
        read(text_of(sample).partition(end)[0] + end)
