import json

import pytest

from bench.errors import InputError
from bench.formats import read_runs
from bench.stats.files import compare_files
from tests.support.result_files import SAMPLES, read_results, statuses, text_of, values


def test_googlecpp_console_tells_aggregates_from_names_that_look_like_them():
    results = read_results(SAMPLES / "googlecpp.txt")
    assert values(results) == {
        "sum/64": 264e-9,
        "sum/512": 952e-9,
        "rolling_mean": 148e-9,
        "gemm<float, 4>/manual_time": 250e-6,
        "repeated/iterations:1000/repeats:3": 147e-9,
        "summary/repeats:3": 1201e-9,
        "broken": None,
        "needs_gpu": None,
    }
    assert results["repeated/iterations:1000/repeats:3", "time"].samples == (147e-9, 147e-9, 144e-9)
    assert statuses(results) == {"broken": "error", "needs_gpu": "skipped"}


@pytest.mark.parametrize(
    ("sample", "per_row", "rows"),
    [("googlecpp.txt", 750.228e-12, 1.33293e9), ("googlecpp_tabular.txt", 775.449e-12, 1.28958e9)],
)
def test_googlecpp_console_states_its_counters_units(sample, per_row, rows):
    results = read_results(SAMPLES / sample)
    counters = [results["rolling_mean", metric] for metric in ("depth", "per row", "rows")]
    assert [one.value for one in counters] == pytest.approx([2500, per_row, rows], rel=1e-9, abs=0)
    assert [one.better for one in counters] == ["unknown", "lower", "higher"]


def test_googlecpp_csv_names_the_same_machine_and_cases_as_its_console():
    [console], [table] = (read_runs([str(SAMPLES / name)]) for name in ("googlecpp.txt", "googlecpp.csv"))
    assert table.testbed == console.testbed
    assert table.testbed.facts["threads"] == "2"
    assert {result.key for result in table.results} < {result.key for result in console.results}
    assert table.results[0].value == 161.501e-9


def test_googlecpp_console_beside_its_json_adds_nothing(read, write, tmp_path):
    expected = read_results(SAMPLES / "googlecpp.json")
    assert read(text_of("googlecpp.txt") + text_of("googlecpp.json")) == expected
    write(text_of("googlecpp.txt"), "out/log.txt")
    assert "rolling_mean" in values(read_results(tmp_path / "out", tool="googlecpp"))
    write(text_of("googlecpp.json"), "out/results.json")
    assert read_results(tmp_path / "out", tool="googlecpp") == expected


def test_googlecpp_programs_in_one_file_stay_apart_without_their_names():
    assert values(read_results(SAMPLES / "googlecpp_two_programs.txt")) == {
        "parse": 28.1e-9,
        "emit_json": 26.5e-9,
        "parse (#2)": 438e-9,
        "emit_yaml": 439e-9,
    }


def as_console(program, **times):
    context = f"Running {program}\nRun on (2 X 2000 MHz CPU s)\n" if program else ""
    rows = "".join(f"{name}  {time} s  1 s  9\n" for name, time in times.items())
    return f"{context}Benchmark  Time  CPU  Iterations\n{rows}"


def as_csv(program, **times):
    context = f"Running {program}\nRun on (2 X 2000 MHz CPU s)\n" if program else ""
    counters = "bytes_per_second,items_per_second,label,error_occurred,error_message"
    rows = "".join(f"{name},9,{time},1,s,,,,,\n" for name, time in times.items())
    return f"{context}name,iterations,real_time,cpu_time,time_unit,{counters}\n{rows}"


def as_json(program, **times):
    entries = [{"name": name, "real_time": time, "time_unit": "s"} for name, time in times.items()]
    return json.dumps({"context": {"executable": program}, "benchmarks": entries}) + "\n"


@pytest.mark.parametrize("output", [as_console, as_csv, as_json])
def test_googlecpp_programs_in_one_file_are_never_merged_in_silence(read, write, output):
    paths = output("gcc/bench", a=1) + output("clang/bench", a=3)
    assert values(read(paths)) == {"a (gcc/bench)": 1, "a (clang/bench)": 3}
    lists = output("./bench", a=1) + output("./bench", a=3, b=5)
    assert values(read(lists)) == {"a (bench)": 1, "a (bench #2)": 3, "b": 5}
    [run] = read_runs([str(write(output("", a=1) + output("", a=3)))])
    assert run.results[0].samples == (1, 3)
    assert run.notes[0].endswith("were read as repetitions of one program: a")


@pytest.mark.parametrize("sample", ["googlecpp.txt", "googlecpp_tabular.txt", "googlecpp.csv", "go.txt"])
def test_a_harnesss_own_repetitions_need_no_note(sample):
    assert [run.notes for run in read_runs([str(SAMPLES / sample)])] == [()]


def test_googlecpp_manual_time_is_judged_with_its_rate_and_the_hosts_time_is_not(write):
    def run(time, host, rate):
        entry = {"name": "gemm/manual_time", "real_time": time, "cpu_time": host, "GFLOPS": rate, "FLOPs": 9}
        return read_runs([str(write({"context": {}, "benchmarks": [entry]}))])

    [compared] = compare_files(run(500, 6, 500), run(250, 19, 1000))
    assert {one.metric: one.ratio for one in compared.comparisons} == {"time": 0.5, "GFLOPS": 0.5}


def test_catch2_without_analysis_gives_the_means():
    assert values(read_results(SAMPLES / "catch2_no_analysis.txt")) == {
        "sum<int>": 303.829e-9,
        "a name that is too long for the first column of the table": 562.387e-9,
        "after a warning": 152.167e-9,
        "broken": None,
    }


def test_catch2_failed_assertion_fails_its_own_section_in_either_reporter():
    console, xml = read_results(SAMPLES / "catch2_failures.txt"), read_results(SAMPLES / "catch2.xml")
    assert list(console) == list(xml)
    assert statuses(xml) == {"scan": "error", "broken": "error", "setup": "error"}
    assert console["scan", "time"] == xml["scan", "time"]
    assert xml["scan", "time"].message == "an assertion failed at grid.cpp:7: CHECK( spin(2)==4096 )"
    assert xml["sum<int> (large / warm)", "time"].value == 2856.17e-9


@pytest.mark.parametrize("sample", ["catch2_expected.txt", "catch2_expected.xml"])
def test_catch2_failure_that_was_expected_is_none(sample):
    results = read_results(SAMPLES / sample)
    assert list(values(results)) == ["tolerated", "expected", "fine", "known crash"]
    assert statuses(results) == {"known crash": "skipped"}


def test_catch2_totals_speak_only_for_their_own_program(read):
    crashed = text_of("catch2_failures.txt").partition("=" * 20)[0]
    for other in (text_of("catch2_failures.txt"), crashed):
        found = statuses(read(text_of("catch2_expected.txt") + other))
        assert (found["known crash"], found["scan"], found.get("expected")) == ("skipped", "error", None)


def test_catch2_console_says_that_it_cannot_tell_expected_failures_from_others():
    [run] = read_runs([str(SAMPLES / "catch2_failures.txt")])
    assert "--reporter xml tells them apart" in run.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<Catch2TestRun>\n<TestCase>", "results:2: the XML is cut short"),
        ('<!DOCTYPE a [<!ENTITY b "c">]>\n<Catch>\n&b;</Catch>', "results:3: invalid XML: undefined entity"),
        ("<Catch>" + "<Section>" * 200 + "</Section>" * 200 + "</Catch>", "nested more than 100 levels"),
        ('<Catch><BenchmarkResults name="a"/></Catch>', "'a' lacks its mean"),
    ],
)
def test_broken_catch2_xml_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_lit_gives_metrics_and_falls_back_on_the_elapsed_time():
    results = read_results(SAMPLES / "lit.json")
    assert statuses(results) == {"demo :: broken.test": "error", "demo :: gpu.test": "skipped"}
    assert {
        metric: (one.value, one.exact) for (name, metric), one in results.items() if "solver" in name
    } == {
        "time": (0.5, False),
        "compile_time": (1.25, False),
        "link_time": (0, False),
        "size": (16384, True),
        "size..text": (4096, True),
    }
    assert values(results)["demo :: plain.test"] == pytest.approx(8.34465e-6)


def test_lit_microbenchmark_claims_no_unit():
    result = read_results(SAMPLES / "lit.json")["demo :: micro.test:BM_sum/64", "exec_time"]
    assert (result.value, result.unit, result.better) == (31.5, "", "lower")


def test_nvbench_cpu_only_benchmark_keeps_its_rates(read):
    figures = {"time/cpu/mean": "0.002", "bw/item_rate": "500", "bw/global/bytes_per_second": "4000"}
    summaries = [
        {"tag": f"nv/cpu_only/{tag}", "data": [{"name": "value", "value": value}]}
        for tag, value in figures.items()
    ]
    results = read(
        {"devices": [], "benchmarks": [{"name": "a", "states": [{"name": "", "summaries": summaries}]}]}
    )
    assert {metric: one.value for (_, metric), one in results.items()} == {
        "time": 0.002,
        "throughput": 500,
        "bandwidth": 4000,
    }
