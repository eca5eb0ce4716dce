import pytest

from bench.errors import InputError
from tests.support.result_files import SAMPLES, read_results, values


@pytest.mark.parametrize(
    "text",
    [
        "name,value,unit\nparse,1250.5,us",
        "Unit, Name, Value\n\nus, parse, 1250.5\n,,\n",
        "name;value;unit\nparse;1.250,5;us\n",
        "name\tvalue\tunit\tnotes\nparse\t1 250,5\tµs\tcold\n",
        'Nightly run,,\n\n"name","value","unit",\n"parse","1,250.5","us",\n',
        "name,value,unit\nparse,1250.5,us\n" * 2,
    ],
)
def test_a_csv_as_spreadsheets_save_it_reads_like_a_clean_one(read, text):
    result = read(text)["parse", "time"]
    assert (result.value, result.samples) == (1250.5e-6, ())


def test_a_csv_appended_to_by_a_second_run_gives_samples():
    assert read_results(SAMPLES / "criterion.csv")["sum/long", "time"].samples == (
        0.6149467615832975,
        0.4429741718958269,
    )


def test_tasty_bench_gives_seconds_and_allocations():
    results = read_results(SAMPLES / "tasty.csv")
    assert values(results) == {"All.fib.10": 2.5e-6, "All.fib.20": 310e-6}
    assert values(results, "memory") == {"All.fib.10": 4096, "All.fib.20": 524288}


def test_a_plain_csv_may_name_metric_and_direction(read):
    result = read("name,metric,value,unit,better\nfit,accuracy,97,%,higher\n")["fit", "accuracy"]
    assert (result.value, result.unit, result.better) == (97, "%", "higher")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name,value,unit\na,"1,234",ms\n', ":2: '1,234' may mean 1234 or 1.2340"),
        ("name;value;unit\na;0,5;ms\nb;1.234;ms\n", ":3: '1.234' may mean 1234 or 1.2340"),
        ("name,value,unit\na,fast,ms\n", ":2: 'fast' in column 'value' is no number"),
        ("name,value,unit\na, b,1,ms\n", ":2: the header has 3 cells, but this row has 4"),
        ('name,value,unit\n"a,1,ms\n', ":2: invalid CSV"),
        ("name,value,value,unit\n", ":1: two columns have the same name"),
        ("a,1,ms\nname,value,unit\nb,2,ms\n", ":2: there are rows above this header"),
        ("name,n,value,unit\na,8,1,ms\na,64,9,ms\n", ":3: 'a' is also on line 2, with another 'n'"),
    ],
)
def test_an_ambiguous_or_broken_csv_is_refused_with_its_line(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("word", "status"),
    [
        *((word, "ok") for word in ("", "OK", "passed", "Success")),
        *((word, "error") for word in ("crashed", "errored", "FAIL", "not ok", "139")),
        *((word, "timeout") for word in ("timeout", "timed out", "TIMED_OUT")),
        ("skip", "skipped"),
        ("wrong", "wrong"),
    ],
)
def test_a_status_that_is_not_known_to_be_good_is_no_success(read, word, status):
    entry = {"name": "a", "value": 5, "unit": "ms", "status": word}
    for content in (f"name,value,unit,status\na,5,ms,{word}\n", [entry]):
        result = read(content)["a", "time"]
        assert result.status == status
        assert result.message == (None if status == "ok" else f"its status is '{word}', not 'ok'")


def test_a_failed_rows_own_message_is_kept(read):
    assert (
        read("name,value,unit,status,message\na,,ms,crashed,no device\n")["a", "time"].message == "no device"
    )
