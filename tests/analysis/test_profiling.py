"""Making a profile. The microbenchmarks themselves need a GPU, so their recorded times stand in."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from bench.analysis.profile import builtin_profiles, json_text, load_profile
from bench.analysis.profiling.card import describe_card
from bench.analysis.profiling.fit import fit_profile
from bench.errors import InputError
from bench.measure.protocol import DeviceInfo

SWEEPS = Path(__file__).parents[2] / "evaluation" / "forecast_data"
FACTS = SimpleNamespace(max_clock_frequency=2500, max_work_group_size=256)


def card(name, platform, cache):
    return DeviceInfo(0, name, "gpu", platform, "1.0", 48, 2**34, cache, True)


def test_a_measured_profile_takes_no_speed_from_the_card_that_it_is_like():
    h200, other = load_profile("h200"), load_profile("a100")
    like = replace(h200, dram=other.dram, latency=other.latency, cost=other.cost, launch=other.launch)
    assert fit_profile(like, json.loads((SWEEPS / "sweeps-h200.json").read_text())) == h200


@pytest.mark.parametrize("name", builtin_profiles())
def test_a_profile_is_read_as_written_and_a_data_sheet_is_not_validated(tmp_path, name):
    profile = load_profile(name)
    (tmp_path / "card.json").write_text(json_text(profile))
    assert load_profile(str(tmp_path / "card.json")) == profile
    assert not (profile.validated and "data sheet" in profile.source)


def test_an_amd_card_has_its_own_sizes_and_the_nearest_profiles_limits():
    found = describe_card(card("gfx942:sramecc+", "AMD Accelerated Parallel Processing", 2**14), FACTS, None)
    assert (found.architecture, found.multiprocessors, found.clock) == ("gfx942", 48, 2.5e9)
    assert (found.warp_size, found.l2.bytes) == (64, load_profile("mi250").l2.bytes)


def test_another_makers_card_needs_a_profile_that_it_is_like():
    arc = card("Arc A770", "Intel(R) OpenCL Graphics", 2**24)
    with pytest.raises(InputError, match="--like"):
        describe_card(arc, FACTS, None)
    assert describe_card(arc, FACTS, load_profile("a100")).l2.bytes == 2**24


def test_a_cpu_is_refused_and_nothing_is_written(kernelwatch, tmp_path):
    done = kernelwatch("profile", "--out", "cpu.json", "--device", "cpu")
    assert done.returncode == 2
    assert "is not a GPU" in done.stderr
    assert not (tmp_path / "cpu.json").exists()
