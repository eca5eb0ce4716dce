import pytest

from bench.errors import InputError
from bench.model import Better, Comparison, Method, Result, Verdict
from bench.stats.alerts import Thresholds, parse_threshold, raise_alerts
from bench.stats.history import against_history
from tests.support.histories import history, judged, stored


def flags(run, accepted=False, **thresholds):
    (comparison,) = raise_alerts(run, Thresholds(**thresholds), accepted=accepted).comparisons
    return comparison.alert, comparison.fails


def paired(verdict, ratio):
    return stored(
        1.0, comparisons=(Comparison(name="k", method=Method.PAIRED, verdict=Verdict(verdict), ratio=ratio),)
    )


@pytest.mark.parametrize(("text", "ratio"), [("150%", 1.5), (" 102.5 % ", 1.025), ("100%", 1)])
def test_a_threshold_is_a_percentage_of_the_baseline(text, ratio):
    assert parse_threshold(text) == ratio


@pytest.mark.parametrize("text", ["", "1.5", "150", "-5%", "nan%", "1,5%", "9" * 400 + "%"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="such as 150%"):
        parse_threshold(text)


def test_a_threshold_below_the_baseline_gets_a_hint(caplog):
    assert parse_threshold("10%") == 0.1
    assert "write 110%" in caplog.text


def test_without_a_threshold_slower_is_the_alert():
    assert flags(judged(3, [1])) == (True, False)
    assert flags(judged(3, [1]), fail_on_alert=True) == (True, True)
    assert flags(judged(1.6, [1]), fail_on_alert=True) == (False, False)


def test_against_history_a_threshold_decides_alone():
    assert flags(judged(1.6, [1]), alert=1.5) == (True, False)
    assert flags(judged(3, [1]), alert=4) == (False, False)
    assert flags(judged(3, []), alert=0) == (False, False)


@pytest.mark.parametrize("base", [0.1, 3, 7e-9, 1234.5])
def test_a_ratio_at_the_threshold_is_not_over_it(base):
    assert flags(judged(2 * base, [base]), alert=2) == (False, False)


def test_a_paired_alert_also_needs_slower():
    assert flags(paired("unclear", 1.6), alert=1.5, fail=1.5) == (False, False)
    assert flags(paired("slower", 1.4), alert=1.5) == (False, False)
    assert flags(paired("slower", 1.6), alert=1.5, fail=2, fail_on_alert=True) == (True, False)
    assert flags(paired("slower", 2.1), alert=1.5, fail=2) == (True, True)


def test_a_rise_from_zero_is_over_every_threshold():
    assert flags(judged(1, [0, 0]), alert=100) == (True, False)
    assert flags(judged(1, [0, 1, 0, 0, 1, 0, 1, 0, 0, 0]), alert=100) == (True, False)
    assert flags(judged(0, [1, 1]), alert=1.1) == (False, False)


def test_a_muted_case_never_alerts_and_an_accepted_one_never_fails():
    assert flags(judged(3, [1], muted=True), alert=1.5, fail=2) == (False, False)
    assert flags(judged(3, [1]), accepted=True, fail=2) == (True, False)


def test_a_threshold_must_be_passed_against_the_level_and_the_newest_value():
    assert flags(judged(3, [1] * 20), alert=2) == (True, False)
    assert flags(judged(3, [1] * 20 + [3]), alert=2) == (False, False)
    assert flags(judged(7, [1] * 20 + [3]), alert=2) == (True, False)
    assert flags(judged(4485, [4455, 5259, 9129], better=Better.HIGHER), alert=2) == (False, False)


def test_a_history_of_means_is_held_against_the_mean():
    run = against_history(stored(Result(name="k", value=1, mean=3)), history([1, 1], statistic="mean"))
    assert flags(run, alert=2) == (True, False)


@pytest.mark.parametrize(
    ("verdict", "reason", "workload", "gated"),
    [
        ("incomparable", "base broken: no such file", "a", True),
        ("new", None, "a", True),
        ("incomparable", "base broken: no such file", "b", False),
        ("incomparable", "workload changed: n", None, False),
        ("unchanged", None, "a", False),
    ],
)
def test_without_a_base_a_threshold_falls_back_on_the_history(verdict, reason, workload, gated):
    unpaired = Comparison(name="k", method=Method.PAIRED, verdict=Verdict(verdict), reason=reason)
    run = stored(Result(name="k", value=3, workload=workload), comparisons=(unpaired,))
    run = against_history(run, history([1] * 5, workload="a"))
    assert run.comparisons[0].verdict == verdict
    assert flags(run, alert=2, fail_on_alert=True) == (gated, gated)
    assert flags(run, fail_on_alert=True) == (False, False)
