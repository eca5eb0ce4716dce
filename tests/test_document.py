import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.document import parse_document, read_document, to_document, write_document
from bench.errors import InputError
from bench.limits import MAX_BYTES
from bench.model import Baseline, Peak, Shard, Status, Work
from tests.support.awkward_text import awkward_text
from tests.support.sample_runs import BASE, HEAD, NOW, case, run_of

RESULT = {
    "name": "saxpy[n=1048576]",
    "metric": "time",
    "value": 0.00031,
    "unit": "s",
    "better": "lower",
    "status": "ok",
    "checked": False,
    "statistic": "median",
    "testbed": "laptop",
}
COMPARISON = {
    "name": "saxpy[n=1048576]",
    "metric": "time",
    "testbed": "laptop",
    "method": "paired",
    "verdict": "slower",
    "ratio": 1.052,
    "low": 1.041,
    "high": 1.063,
}
MINIMAL = {"version": 1, "results": [RESULT], "comparisons": [COMPARISON]}
numbers = st.floats(allow_nan=False, allow_infinity=False)


def test_a_hand_written_document_loads_and_its_fields_are_all_written_back():
    [run] = parse_document(MINIMAL, "hand.json")
    written = to_document([run])

    assert run.testbed.label == "laptop"
    assert written["results"][0].items() >= (RESULT | {"testbed": run.testbed.id}).items()
    assert written["comparisons"][0].items() >= (COMPARISON | {"testbed": run.testbed.id}).items()


def test_each_testbed_of_a_hand_written_document_is_a_run():
    runs = parse_document({"version": 1, "results": [RESULT, RESULT | {"testbed": "unknown"}]}, "hand.json")
    assert [(run.testbed.label, len(run.results)) for run in runs] == [("laptop", 1), ("", 1)]


def test_rates_are_written_and_a_failure_has_a_message_and_no_value():
    run = run_of(
        case("a", value=0.5, work=Work(bytes=8, flops=2)), case("b", status=Status.WRONG, message="y[3]")
    )
    good, wrong = to_document([run])["results"]

    assert (good["bandwidth"], good["flop_rate"]) == (16, 4)
    assert (wrong["status"], wrong["message"], "value" in wrong) == ("wrong", "y[3]", False)


@settings(max_examples=25)
@given(text=awkward_text, value=numbers, work=numbers, axis=st.integers() | numbers | st.text())
def test_nothing_is_lost(tmp_path_factory, text, value, work, axis):
    judged = case(
        text,
        "slower",
        1.5,
        value=value,
        samples=(value,),
        axes={"n": axis},
        work=Work(bytes=work),
        comparison={"trend": (value,), "alert": True},
    )
    baseline = Baseline(commit=BASE, measured_at=NOW)
    runs = [
        run_of(
            judged, label=text, shard=Shard(index=1, total=2), commit=HEAD, baseline=baseline, notes=(text,)
        ),
        run_of(judged, label=text, attempt=2, partial=True, peak=Peak(bandwidth=1, fp32=2), base=BASE),
        run_of(),
    ]
    path = tmp_path_factory.getbasetemp() / "new folder" / "results.json"
    write_document(runs, path)
    assert read_document(path) == runs


def test_a_name_that_is_not_unicode_does_not_cost_the_file(tmp_path):
    write_document([run_of(case("caf\udce9"))], tmp_path / "r.json")
    assert read_document(tmp_path / "r.json")[0].results[0].name == "caf?"


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(MINIMAL, indent=1), encoding="utf-8-sig", newline="\r\n")
    assert read_document(tmp_path / "r.json")[0].results == parse_document(MINIMAL, "")[0].results


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not valid JSON"),
        (json.dumps(MINIMAL)[:60], "line 1 column 60"),
        (b"\xff\xfe{", "not valid JSON"),
        ("[" * 100_000, "recursion limit"),
        (json.dumps(MINIMAL).replace("0.00031", "NaN"), "not valid JSON"),
        (json.dumps(MINIMAL).replace("0.00031", "1e999"), r"results\[0\].value: Expected a finite number"),
        ([], "not a Kernelwatch result file"),
        ({"version": True, "results": []}, "not a Kernelwatch result file"),
        ({"version": 2}, "format version 2 is newer"),
        ({"version": 1}, "missing required field `results`"),
        (
            MINIMAL | {"results": [RESULT | {"value": None}]},
            r"results\[0\]: a result with status 'ok' needs a value",
        ),
        (MINIMAL | {"results": [RESULT, RESULT]}, r"results\[1\]: .* twice"),
        (MINIMAL | {"results": [RESULT | {"run": "0" * 32}]}, r"results\[0\]: its run is not listed"),
        (MINIMAL | {"comparisons": [COMPARISON | {"verdict": "great"}]}, r"comparisons\[0\].verdict"),
        (MINIMAL | {"runs": [{"id": "../elsewhere"}]}, r"runs\[0\].id"),
        (MINIMAL | {"runs": [{"id": "0" * 32 + "\n"}]}, r"runs\[0\].id"),
        (MINIMAL | {"runs": [{"measured_at": "2026-01-02T12:00:00"}]}, "measured_at: .*timezone"),
        (MINIMAL | {"runs": [{"id": "0" * 32}] * 2}, "listed twice"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    (tmp_path / "r.json").write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(InputError, match=rf"r\.json: .*{cause}"):
        read_document(tmp_path / "r.json")


def test_a_huge_or_absent_file_is_refused_unread(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_document(tmp_path / "r.json")
    with (tmp_path / "r.json").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="over the limit of 256 MB"):
        read_document(tmp_path / "r.json")
