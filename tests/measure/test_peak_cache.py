import time

import pytest

from bench import model
from bench.measure import peak_cache


@pytest.mark.parametrize(
    ("disturbed", "hours", "kept"),
    [(False, 167, True), (False, 169, False), (True, 0.9, True), (True, 1.1, False)],
)
def test_ceilings_are_kept_for_a_week_or_if_disturbed_an_hour(tmp_path, monkeypatch, disturbed, hours, kept):
    monkeypatch.setattr(peak_cache, "user_cache_path", lambda _: tmp_path)
    testbed, peak = model.Testbed(facts={"device": "CPU"}), model.Peak(bandwidth=1e10, fp32=1e11)
    peak_cache.remember_peak(testbed, peak, disturbed=disturbed)
    later = time.time() + hours * 3600
    monkeypatch.setattr(peak_cache.time, "time", lambda: later)
    assert peak_cache.recall_peak(testbed) == (peak if kept else None)
