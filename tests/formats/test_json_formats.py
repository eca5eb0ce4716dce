import json
from statistics import median

import pytest

from bench.errors import InputError
from bench.formats import read_runs
from tests.support.result_files import SAMPLES, read_results, statuses, values


def sample(name):
    return json.loads((SAMPLES / name).read_text(encoding="utf-8"))


def googlecpp(*entries):
    return {"context": {}, "benchmarks": [{"name": "a", "real_time": 5} | entry for entry in entries]}


def test_googlecpp_repetitions_are_samples_and_aggregates_are_no_benchmarks():
    results = read_results(SAMPLES / "googlecpp.json")
    printed = {entry["name"]: entry.get("real_time") for entry in sample("googlecpp.json")["benchmarks"]}
    assert "total_BigO" in printed
    assert set(values(results)) == {"total/64", "total/512", "broken"}
    result = results["total/64", "time"]
    assert len(result.samples) == 3
    assert result.value * 1e9 == pytest.approx(printed["total/64_median"])
    assert result.mean * 1e9 == pytest.approx(printed["total/64_mean"])


def test_googlecpp_counters_are_metrics_and_errors_keep_their_message():
    results = read_results(SAMPLES / "googlecpp.json")
    assert {metric: result.better for (name, metric), result in results.items() if name == "total/64"} == {
        "time": "lower",
        "cpu_time": "lower",
        "bytes_per_second": "higher",
        "tiles": "unknown",
    }
    assert (results["broken", "time"].status, results["broken", "time"].message) == ("error", "no device")


def test_googlecpp_aggregates_alone_give_the_median():
    printed = {
        entry["name"]: entry.get("real_time") for entry in sample("googlecpp_aggregates.json")["benchmarks"]
    }
    result = read_results(SAMPLES / "googlecpp_aggregates.json")["total/64", "time"]
    assert (result.statistic, result.samples) == ("median", ())
    assert (result.value * 1e9, result.mean * 1e9) == pytest.approx(
        (printed["total/64_median"], printed["total/64_mean"])
    )


def test_googlecpp_name_registered_twice_is_two_cases(read):
    results = read(googlecpp({"family_index": 0}, {"family_index": 1, "real_time": 50}))
    assert values(results) == {"a": 5e-9, "a #2": 50e-9}


def test_googlecpp_counter_called_time_is_no_repetition(read):
    assert values(read(googlecpp({"time": 900}))) == {"a": 5e-9}


def test_googlecpp_skip_is_no_failure(read):
    result = read(googlecpp({"skipped": True, "skip_message": "no fp64"}))["a", "time"]
    assert (result.status, result.message) == ("skipped", "no fp64")


@pytest.mark.parametrize("spelling", ["NaN", "-Infinity", "inf", "-nan"])
def test_a_counter_that_is_not_finite_is_dropped_with_a_notice(write, caplog, spelling):
    text = json.dumps(googlecpp({"name": 'x": nan,', "misses": 77}), indent=1).replace("77", spelling)
    [run] = read_runs([str(write(text))])
    assert [result.key for result in run.results] == [('x": nan,', "time")]
    assert "not a finite number: misses" in run.notes[0]
    assert run.notes[0] in caplog.text


def test_integers_in_a_locales_spelling_are_refused_with_their_position(read):
    text = json.dumps(googlecpp({"iterations": 77}), indent=1).replace("77", "1,234,567")
    with pytest.raises(InputError, match=r"results:7:20: invalid JSON at '234,567"):
        read(text)


def test_the_fingerprint_follows_the_hardware_not_the_host_or_its_clock(write):
    def fingerprint(**context):
        document = sample("googlecpp.json")
        document["context"] |= context
        return read_runs([str(write(document))])[0].testbed.fingerprint

    assert fingerprint(host_name="other", mhz_per_cpu=1234) == fingerprint() != fingerprint(num_cpus=64)


def test_pytest_gives_the_median_with_its_samples_and_mean():
    stats = sample("pytest.json")["benchmarks"][0]["stats"]
    result = read_results(SAMPLES / "pytest.json")["test_sorting.py::test_sort[100]", "time"]
    assert (result.value, result.mean, result.low) == (stats["median"], stats["mean"], stats["q1"])
    assert list(result.samples) == stats["data"]


def test_hyperfine_gives_the_median_of_its_runs():
    commands = sample("hyperfine.json")["results"]
    assert values(read_results(SAMPLES / "hyperfine.json")) == pytest.approx(
        {command["command"]: command["median"] for command in commands}
    )


def test_hyperfine_command_that_failed_gets_no_time(read):
    result = read({"results": [{"command": "make", "mean": 0.1, "exit_codes": [0, 2]}]})["make", "time"]
    assert (result.value, result.message) == (None, "1 of its runs ended with exit status 2")


def test_criterion_json_gives_times_per_iteration_and_the_mean_of_its_csv():
    report = sample("criterion.json")[2][0]
    result = read_results(SAMPLES / "criterion.json")["sum/short, strict", "time"]
    assert result.value == median(measured[0] / measured[3] for measured in report["reportMeasured"])
    assert result.mean == read_results(SAMPLES / "criterion.csv")["sum/short, strict", "time"].samples[0]


def test_jmh_direction_is_each_rows_own():
    results = {
        metric: (one.value, one.better) for (_, metric), one in read_results(SAMPLES / "jmh.json").items()
    }
    assert results == {
        "throughput": (20000, "higher"),
        "time": (50e-6, "lower"),
        "gc.alloc.rate.norm": (24, "lower"),
        "gc.time": (0.007, "unknown"),
    }


def test_julia_trials_give_a_median_and_estimates_stay_as_they_are():
    results = read_results(SAMPLES / "julia.json")
    assert values(results) == {'mul/("f32", 64)': 1e-6, "mul/f64": 2.5e-6}
    assert values(results, "memory") == {'mul/("f32", 64)': 1024, "mul/f64": 0}
    assert results["mul/f64", "time"].statistic == "estimate"


def test_thousands_of_timings_keep_their_median_and_a_hundred_samples(read):
    result = read(["Trial", {"times": list(range(1, 10_002))}])["benchmark", "time"]
    assert (result.value, len(result.samples)) == (5001e-9, 100)


def test_benchmarkdotnet_jobs_are_told_apart_without_their_random_names():
    assert values(read_results(SAMPLES / "benchmarkdotnet.json")) == {
        "Demo.Hash.Md5 (.NET 8.0(Runtime=.NET 8.0))": 21e-9,
        "Demo.Hash.Md5 (Runtime=.NET 9.0)": 11e-9,
        "Demo.Hash.Broken": None,
    }


def test_nvbench_gives_a_run_for_each_gpu():
    one, other = read_runs([str(SAMPLES / "nvbench.json")])
    assert (one.testbed.hardware, other.testbed.hardware) == ("GPU A", "GPU B")
    assert [(result.name, result.value, result.axes) for result in one.results] == [
        ("copy[N=2^10]", 4e-6, {"N": 1024}),
        ("copy[N=2^10]", 2e9, {"N": 1024}),
    ]
    assert other.results[0].status == "skipped"


@pytest.mark.parametrize(
    ("tool", "better"), [("customBiggerIsBetter", "higher"), ("customSmallerIsBetter", "lower")]
)
def test_custom_json_takes_its_direction_from_the_tool(tool, better):
    results = read_results(SAMPLES / "custom.json", tool=tool)
    assert [(one.value, one.high, one.better) for one in results.values()] == [
        (0.0015, 0.00175, better),
        (12288, None, better),
    ]


def test_a_unit_that_changes_between_runs_changes_nothing(read):
    def parse(value, unit):
        [result] = read([{"name": "a", "value": value, "unit": unit}], tool="customSmallerIsBetter").values()
        return result.key, result.value, result.unit

    assert parse(1100, "ns") == parse("1.1", "us") == (("a", "time"), 1.1e-6, "s")


def test_a_wrong_field_is_named_by_its_path(read):
    with pytest.raises(InputError, match=r"results: at benchmarks\[1\].real_time: .*valid number"):
        read(googlecpp({}, {"real_time": "fast"}))


def test_custom_json_needs_no_tool_where_its_units_give_the_direction(write):
    units = {"a": "ms", "b": "ops/s", "c": "%"}
    [run] = read_runs(
        [str(write([{"name": name, "value": 1, "unit": unit} for name, unit in units.items()]))]
    )
    assert [result.better for result in run.results] == ["lower", "higher", "unknown"]
    assert "whether more is better for c;" in run.notes[0]


def test_custom_tool_that_contradicts_a_unit_is_obeyed_and_mentioned(write):
    [run] = read_runs(
        [str(write([{"name": "a", "value": 1, "unit": "ops/s"}]))], tool="customSmallerIsBetter"
    )
    assert run.results[0].better == "lower"
    assert "against the unit of a (ops/s)" in run.notes[0]


def test_vitest_names_hold_their_groups_and_a_benchmark_that_threw_fails():
    results = read_results(SAMPLES / "vitest.json")
    assert statuses(results) == {"sort.bench.js > sort > broken": "error"}
    result = results["sort.bench.js > sort > long > numbers", "time"]
    assert (result.value, result.mean) == pytest.approx((26.521e-6, 164.69086e-6))


def test_bencher_measures_have_benchers_units():
    results = read_results(SAMPLES / "bencher.json")
    assert {key: (one.value, one.better) for key, one in results.items()} == {
        ("parse", "time"): (1.25e-6, "lower"),
        ("parse", "throughput"): (800000, "higher"),
        ("solver", "memory"): (48128, "lower"),
        ("solver", "residual"): (0.25, "unknown"),
        ("flaky", "time"): (90e-9, "lower"),
    }
    assert [name for (name, _), one in results.items() if one.muted] == ["flaky"]


def test_older_benchmarkdotnet_names_a_case_by_its_parts(read):
    case = {
        "Namespace": None,
        "Type": "Hash",
        "Method": "Md5",
        "Parameters": "N=8",
        "Statistics": {"Mean": 5},
    }
    host = {"ProcessorName": {"IsValueCreated": True, "Value": "Xeon"}}
    assert values(read({"HostEnvironmentInfo": host, "Benchmarks": [case]})) == {"Hash.Md5(N=8)": 5e-9}
