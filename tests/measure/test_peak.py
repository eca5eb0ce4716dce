import time

import pytest

from bench import model
from bench.measure.peak import recall_peak, remember_peak


@pytest.mark.parametrize(
    ("disturbed", "hours", "kept"),
    [(False, 167, True), (False, 169, False), (True, 0.9, True), (True, 1.1, False)],
)
def test_ceilings_are_kept_for_a_week_or_if_disturbed_an_hour(tmp_path, monkeypatch, disturbed, hours, kept):
    monkeypatch.setattr("bench.measure.peak.user_cache_path", lambda _: tmp_path)
    testbed, peak = model.Testbed(facts={"device": "CPU"}), model.Peak(bandwidth=1e10, fp32=1e11)
    remember_peak(testbed, peak, disturbed=disturbed)
    later = time.time() + hours * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert recall_peak(testbed) == (peak if kept else None)
