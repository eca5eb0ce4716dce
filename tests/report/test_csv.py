import csv

import pytest
from hypothesis import given

from bench.model import Peak, Status, Work
from bench.report.csv import write_points, write_results
from tests.support.awkward_text import awkward_text
from tests.support.sample_runs import HEAD, case, run_of


def written(write, runs, path):
    write(runs, path)
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_a_row_has_the_result_its_rates_its_verdict_and_its_axes(tmp_path):
    judged = case("a[n=4]", "slower", 2.0, value=0.1 + 0.2, axes={"n": 4}, work=Work(bytes=3))
    run = run_of(judged, case("b", status=Status.ERROR, message="one\ntwo"), peak=Peak(bandwidth=20, fp32=1))
    good, bad = written(write_results, [run], tmp_path / "r.csv")

    assert float(good["value"]) == 0.1 + 0.2
    assert (float(good["bandwidth"]), float(good["share_of_peak"])) == pytest.approx((10, 0.5))
    assert [good[key] for key in ("unit", "checked", "verdict", "ratio_high", "axis:n")] == [
        *("s", "true", "slower", "2.02", "4")
    ]
    assert [bad[key] for key in ("value", "status", "message", "axis:n")] == ["", "error", "one\ntwo", ""]


def test_a_history_has_a_row_for_each_point(tmp_path):
    runs = (run_of(case("a", value=value), commit=HEAD) for value in (1.5, -2.5))
    rows = written(write_points, runs, tmp_path / "r.csv")
    assert [list(row.items())[:5] for row in rows] == [
        [("commit", HEAD.sha), ("name", "a"), ("metric", "time"), ("value", value), ("unit", "s")]
        for value in ("1.5", "-2.5")
    ]


@given(awkward_text)
def test_cells_stay_text(tmp_path_factory, text):
    run = run_of(case(text, unit=text, axes={"T": text}), device=f"{text}.")
    [row] = written(write_results, [run], tmp_path_factory.getbasetemp() / "r.csv")
    for column in ("name", "unit", "axis:T"):
        assert row[column] in (text, f"'{text}")
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row.values())
