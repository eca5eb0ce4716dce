import json
import tracemalloc

import pytest

from bench.errors import UnavailableError
from bench.formats import read_runs, runs
from tests.support.result_files import values


@pytest.mark.parametrize("time", [-1, 0])
@pytest.mark.parametrize(
    "file",
    [
        lambda time: [{"name": "a", "value": time, "unit": "ms"}],
        lambda time: f"name,value,unit\na,5,ms\na,{time},ms\n",
        lambda time: {"context": {}, "benchmarks": [{"name": "a", "real_time": time}]},
        lambda time: {"benchmarks": [{"fullname": "a", "stats": {"mean": time}}]},
        lambda time: {"a": {"latency": {"value": time}}},
    ],
)
def test_an_impossible_time_fails_its_case(read, file, time):
    result = read(file(time))["a", "time"]
    assert (result.status, result.value) == ("error", None)
    assert "impossible" in result.message


def test_zero_is_a_value_for_what_is_no_main_time(read):
    text = "name,metric,value,unit,better\na,pause,0,ms,\nb,,0,B,\nc,,-2,ms,unknown\n"
    assert [result.value for result in read(text).values()] == [0, 0, -0.002]


def test_a_time_that_its_harness_rounded_to_zero_is_kept_but_not_judged(read):
    result = read("test a ... bench: 0 ns/iter (+/- 0)\n")["a", "time"]
    assert (result.value, result.better) == (0, "unknown")
    assert "too fast" in result.notes[0]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        (" a b\t", "a b"),
        ("\x1b[1;32ma\x1b[0m", "a"),
        ("a\ud83d", "a\\ud83d"),
        ("a\U0001f600 \\u001b[0m \\ud83d", "a\U0001f600 \\u001b[0m \\ud83d"),
    ],
)
def test_names_in_json_are_plain_text(read, written, name):
    assert list(values(read([{"name": written, "value": 1, "unit": "s"}]))) == [name]
    assert list(values(read({"results": [{"command": written, "mean": 1}]}))) == [name]


def test_output_quoted_in_json_is_no_result(read):
    entry = {"name": "a", "value": 1, "unit": "s", "extra": "sort x 1,000 ops/sec ±1.00% (9 runs sampled)"}
    assert [result.extra for result in read(json.dumps([entry], ensure_ascii=False)).values()] == [
        entry["extra"]
    ]


@pytest.mark.parametrize("last", ["Total,71.61,us", "TOTAL,0.0716,ms", "Sum,71.61,", "Average,35.8,us"])
def test_a_row_that_sums_up_the_others_is_left_out_with_a_note(write, last):
    [run] = read_runs([str(write(f"name,value,unit\nrows,8.41,us\ncolumns,63.2,us\n{last}\n"))])
    assert [result.name for result in run.results] == ["rows", "columns"]
    assert run.notes[0].endswith(last.partition(",")[0])


def test_a_benchmark_may_be_called_total(read):
    assert list(values(read("name,value,unit\na,1,s\nb,2,s\ntotal,3.5,s\nsum,2,s\n"))) == [
        "a",
        "b",
        "total",
        "sum",
    ]


def test_what_a_table_leaves_out_is_said(write):
    table = "name,value,unit\na,1,s\nb 2 s\n"
    [run] = read_runs([str(write(table * 2))])
    assert [note.rpartition(": ")[2] for note in run.notes] == [
        "left out a copy of an earlier table, at line 4",
        "left out what is no row of the table, at line 3",
    ]


def test_notes_stay_out_of_the_log_for_a_caller_that_prints_them(write, caplog):
    [run] = read_runs([str(write("name,value,unit\na,nan,s\n"))], log_notes=False)
    assert (len(run.notes), caplog.messages) == (1, [])


def test_a_tables_rows_are_not_held_in_memory(write):
    path = write("name,value,unit\n" + "".join(f"case {row % 10},{row + 1}.5,ms\n" for row in range(5000)))
    tracemalloc.start()
    try:
        read_runs([str(path)])
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 10 * path.stat().st_size


def test_running_out_of_memory_is_the_machines_fault(read, monkeypatch):
    def exhausted(_):
        raise MemoryError

    monkeypatch.setattr(runs, "read_limited", exhausted)
    with pytest.raises(UnavailableError, match="results: there is not enough memory"):
        read("name,value,unit\n")
