import json

import pytest

from bench.errors import InputError
from bench.formats import read_runs
from bench.stats.files import compare_files
from tests.support.result_files import SAMPLES, read_results, statuses, text_of, values


def test_go_repetitions_become_samples_with_a_mean_beside_the_median():
    result = read_results(SAMPLES / "go.txt")["BenchmarkSum/n=64", "time"]
    assert result.samples == (213.4e-9, 303.6e-9, 206.3e-9)
    assert (result.value, result.statistic) == (213.4e-9, "median")
    assert result.mean == pytest.approx(241.1e-9)


def test_go_metrics_on_one_line_each_have_their_own_direction():
    results = read_results(SAMPLES / "go.txt")
    assert {metric: (result.unit, result.better) for (_, metric), result in results.items()} == {
        "time": ("s", "lower"),
        "bandwidth": ("B/s", "higher"),
        "memory": ("B", "lower"),
        "allocations": ("allocs", "lower"),
        "hit-ratio": ("hit-ratio", "unknown"),
    }
    assert results["BenchmarkSum/n=64", "bandwidth"].value == 2399.35e6


def test_go_cases_that_differ_in_procs_or_package_never_share_a_name():
    assert values(read_results(SAMPLES / "go_cpus.txt")) == {
        "BenchmarkAlloc (example.com/demo/sum)": 224.2e-9,
        "BenchmarkAlloc-2 (example.com/demo/sum)": 319.6e-9,
        "BenchmarkAlloc (example.com/demo/text)": 250.9e-9,
        "BenchmarkAlloc-2 (example.com/demo/text)": 166.9e-9,
    }


def test_go_size_suffix_is_not_taken_for_repetitions(read):
    results = read("BenchmarkSort/size-10 5 1 ns/op\nBenchmarkSort/size-20 5 2 ns/op\n")
    assert values(results) == {"BenchmarkSort/size-10": 1e-9, "BenchmarkSort/size-20": 2e-9}


def test_go_two_rates_of_the_users_own_stay_apart(read):
    results = read("BenchmarkServe-4 5 1 ns/op 30 req/s 900 items/s\n")
    assert (results["BenchmarkServe", "req/s"].value, results["BenchmarkServe", "items/s"].value) == (30, 900)


@pytest.mark.parametrize(("force", "name"), [(False, "Benchmark_x_a"), (True, "Benchmark_x_a (host/x/a)")])
def test_go_package_is_left_out_of_a_name_that_mentions_it_unless_forced(read, force, name):
    text = "pkg: host/x/a\nBenchmark_x_a-4 5 1 ns/op\npkg: host/x/b\nBenchmarkB-4 5 2 ns/op\nPASS\n"
    assert list(values(read(text, go_force_package_suffix=force))) == [name, "BenchmarkB (host/x/b)"]


def test_go_failures_and_skips_keep_their_status():
    results = read_results(SAMPLES / "go_verbose.txt")
    assert {name: result.status for (name, _), result in results.items()} == {
        "BenchmarkAlloc": "ok",
        "BenchmarkChatty": "ok",
        "BenchmarkBroken/open": "error",
        "BenchmarkNeedsGPU": "skipped",
    }


@pytest.mark.parametrize("as_events", [False, True])
def test_go_parent_fails_by_itself_unless_a_sub_benchmark_failed(read, as_events):
    lines = text_of("go_parents.txt").splitlines(keepends=True)
    if as_events:
        lines = [json.dumps({"Action": "output", "Output": line}) + "\n" for line in lines]
    failed = ("Decode", "Deep/b/c", "Skips", "Middle/m", "Late/x")
    assert statuses(read("".join(lines))) == {f"Benchmark{name}": "error" for name in failed}


def test_go_skipped_sub_benchmark_does_not_explain_its_parents_failure(read):
    text = "--- SKIP: BenchmarkA/gpu\n--- FAIL: BenchmarkA\n--- FAIL: BenchmarkAll/x\n"
    assert statuses(read(text)) == {
        "BenchmarkA/gpu": "skipped",
        "BenchmarkA": "error",
        "BenchmarkAll/x": "error",
    }


def go_package(package, **times):
    lines = "".join(f"Benchmark{name}-4 5 {time} ns/op\n" for name, time in times.items())
    return f"pkg: {package}\n{lines}PASS\n"


def test_go_case_keeps_its_baseline_when_a_second_package_comes_or_goes(write):
    one = read_runs([str(write(go_package("a", Sum=10)))])
    two = read_runs([str(write(go_package("a", Sum=30) + go_package("b", Join=5)))])
    [added], [removed] = compare_files(one, two), compare_files(two, one)
    assert {each.name: each.base_value for each in added.comparisons} == {
        "BenchmarkSum (a)": 10e-9,
        "BenchmarkJoin (b)": None,
    }
    assert [(each.name, each.base_value, each.verdict) for each in removed.comparisons] == [
        ("BenchmarkSum", 30e-9, "unclear"),
        ("BenchmarkJoin (b)", 5e-9, "removed"),
    ]


def test_a_former_name_that_two_cases_claim_or_one_has_is_nobodys(write):
    first = write(go_package("a", Sum=1, Own=1) + go_package("b", Join=1), "first.txt")
    second = write(go_package("c", Sum=1) + go_package("d", Scan=1), "second.txt")
    results = read_results(first, second, write("BenchmarkJoin-4 5 1 ns/op\n", "third.txt"))
    assert {one.name: one.renamed_from for one in results.values() if one.renamed_from} == {
        "BenchmarkOwn (a)": "BenchmarkOwn",
        "BenchmarkScan (d)": "BenchmarkScan",
    }


def test_go_figures_that_a_log_line_pushed_down_are_found():
    assert values(read_results(SAMPLES / "go_quiet.txt"))["BenchmarkChatty"] == 166.8e-9


def test_go_panic_is_the_running_benchmarks_error(read):
    result = read("goos: linux\nBenchmarkBad-4 \tpanic: index out of range\n")["BenchmarkBad", "time"]
    assert (result.status, result.message) == ("error", "panic: index out of range")


def test_go_package_that_did_not_build_is_mentioned(write):
    [run] = read_runs([str(write("BenchmarkA-4 5 1 ns/op\nPASS\nFAIL\thost/b [build failed]\n"))])
    assert "package host/b failed" in run.notes[0]


def test_cargo_gives_time_throughput_and_failures_but_no_unit_tests():
    results = read_results(SAMPLES / "cargo.txt")
    assert values(results) == {"broken": None, "empty": 1.34e-9, "sum": 2280.19e-9}
    assert results["sum", "bandwidth"].value == 14371e6
    assert results["broken", "time"].status == "error"


def cargo_binary(*cases, target=None):
    running = f"     Running benches/x.rs (target/release/deps/{target}-0123456789abcdef)\n" if target else ""
    lines = "".join(f"test {name} ... bench: {time} ns/iter (+/- 1)\n" for name, time in cases)
    return f"{running}running {len(cases)} tests\n{lines}test result: ok.\n"


def test_cargo_namesakes_in_two_binaries_stay_apart(read):
    named = cargo_binary(("parse", 10), target="json") + cargo_binary(("parse", 90), target="yaml")
    assert values(read(named)) == {"parse (json)": 10e-9, "parse (yaml)": 90e-9}
    unnamed = cargo_binary(("parse", 10)) + cargo_binary(("parse", 90), ("emit", 5))
    assert values(read(unnamed)) == {"parse": 10e-9, "parse (#2)": 90e-9, "emit": 5e-9}


def test_cargo_run_twice_gives_samples(read):
    assert read(cargo_binary(("a", 10)) + cargo_binary(("a", 12)))["a", "time"].samples == (10e-9, 12e-9)


def test_names_are_opaque(read):
    name = "io::read<Vec<u8>> | `x` ... (a/b) -4"
    assert list(values(read(cargo_binary((name, 10))))) == [name]


def test_catch2_joins_wrapped_names_and_tells_namesakes_apart_by_test_case():
    results = read_results(SAMPLES / "catch2.txt")
    long = "a name that is far too long for the first column of the table, and wraps over more than the three"
    assert values(results) == {
        "sum 100 (small)": 390.629e-9,
        f"{long} lines 1 2": 24.1405e-6,
        "sum 100 (large / warm)": 887.448e-6,
        "broken": None,
    }
    assert results[f"{long} lines 1 2", "time"].high == pytest.approx(24.1405e-6 + 983.076e-9)
    assert results["broken", "time"].message == "no device"


def test_benchmarkjs_gives_rates():
    results = read_results(SAMPLES / "benchmarkjs.txt")
    assert values(results, "throughput") == {"sort 10 x 10": 890222, "join": 2181115}
    assert results["join", "throughput"].better == "higher"


def test_benchmarkjs_namesakes_from_two_suites_are_numbered(read):
    text = "".join(f"lodash x {rate} ops/sec ±1.00% (9 runs sampled)\n" for rate in (5, 700))
    assert values(read(text), "throughput") == {"lodash": 5, "lodash #2": 700}


def test_luau_names_may_hold_colons_and_fill_their_column():
    assert values(read_results(SAMPLES / "luau.txt")) == {
        "TableSort: numbers": 0.0125,
        "a name of more than forty characters, unpadded": 0.08025,
    }


@pytest.mark.parametrize(
    ("sample", "end", "line"),
    [
        ("go.txt", "303.6", 6),
        ("go.txt", "303.6 ns/", 6),
        ("cargo.txt", "2,280", 6),
        ("cargo.txt", "1.31)\n", 6),
        ("catch2.txt", "407.267 ns \n", 16),
        ("benchmarkjs.txt", "2,181", 3),
        ("luau.txt", "80.2", 2),
        ("criterion.csv", "sum/long,0.61", 3),
    ],
)
def test_truncated_output_is_refused_with_its_line(read, sample, end, line):
    text = (SAMPLES / sample).read_text(encoding="utf-8")
    with pytest.raises(InputError, match=rf"results:{line}: .*cut short"):
        read(text[: text.index(end) + len(end)])


def test_go_result_is_found_among_what_the_program_printed(read):
    text = (
        "BenchmarkOpen-4   \twarming the cache\n    2000\t    612000 ns/op\n"
        "BenchmarkScan-4   \t3 tiles   50000\t     24100 ns/op\n"
        "loaded 3 tilesBenchmarkSeal-4   \t  100000\t     11900 ns/op\n"
    )
    assert values(read(text)) == {"BenchmarkOpen": 612e-6, "BenchmarkScan": 24.1e-6, "BenchmarkSeal": 11.9e-6}


def test_go_on_one_thread_keeps_a_number_that_ends_a_name(read):
    results = read("BenchmarkOpen 5 1 ns/op\nBenchmarkHash/sha-256 5 2 ns/op\n")
    assert list(values(results)) == ["BenchmarkOpen", "BenchmarkHash/sha-256"]


def test_go_events_give_what_its_text_does_with_the_directions_that_it_states():
    results = read_results(SAMPLES / "go.json")
    assert results["BenchmarkRepeat (example.com/demo/text)", "time"].samples == (328.9e-9, 4600e-9)
    assert results["BenchmarkChatty (example.com/demo/sum)", "time"].samples == (3294e-9, 210e-9)
    assert list(statuses(results).values()) == ["error", "skipped"]
    stated = [results["BenchmarkSum/n=64 (example.com/demo/sum)", unit] for unit in ("hit-ratio", "pages/op")]
    assert [(one.better, one.exact) for one in stated] == [("higher", False), ("lower", True)]


def test_luau_failure_is_seen(read):
    assert statuses(read("FAILED:  'tests/sort.lua' on './luau'\n")) == {"tests/sort.lua": "error"}


def test_benchmarkjs_case_that_threw_is_mentioned(write):
    [run] = read_runs([str(write("broken: \njoin x 5 ops/sec ±1.00% (9 runs sampled)\n"))])
    assert "no figures follow broken" in run.notes[0]


def test_vitest_table_that_is_printed_twice_counts_once():
    assert values(read_results(SAMPLES / "vitest.txt")) == pytest.approx(
        {"sort.bench.js > sort > long > numbers": 1 / 6071.98, "sort.bench.js > join": 1 / 526760.69}
    )
