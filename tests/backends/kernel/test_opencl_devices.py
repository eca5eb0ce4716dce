"""Where drivers differ from PoCL, or from what one might assume of OpenCL."""

from types import SimpleNamespace

import numpy as np
import pyopencl as cl
import pytest

from bench.backends.kernel.backend import device_target
from bench.backends.opencl import drivers
from bench.backends.opencl.device import OpenCLDevice
from bench.backends.opencl.queue import measure_tick
from bench.measure.protocol import Fault
from bench.measure.selection import select


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    return OpenCLDevice(0, tmp_path_factory.mktemp("device"))


@pytest.mark.parametrize("size", [1, 3, 12, 16, 200])
def test_a_buffer_is_filled_with_a_pattern_of_any_size(device, size):
    pattern, memory = np.arange(size, dtype=np.uint8), device.allocate(5 * size)
    memory.fill(pattern)
    with memory.mapped() as raw:
        assert raw.tolist() == pattern.tolist() * 5


def test_buffers_are_copied_and_compared_on_the_device(device):
    content, ours, theirs = np.arange(1001).astype(np.uint8), device.allocate(1001), device.allocate(1001)
    ours.write(content)
    theirs.copy_from(ours)
    assert theirs.equals(ours)
    content[-1] += 1
    ours.write(content)
    assert not theirs.equals(ours)


def test_nvidias_bare_code_for_an_illegal_address_is_explained(device, monkeypatch):
    def finish():
        raise cl.LogicError(cl._cl._ErrorRecord("clFinish", cl.status_code.INVALID_COMMAND_QUEUE, ""))

    monkeypatch.setattr(device._queue, "handle", SimpleNamespace(finish=finish))
    with pytest.raises(Fault, match=r"illegal address.*INVALID_COMMAND_QUEUE"):
        device.finish()


def test_an_amd_card_is_known_by_its_product_and_by_its_architecture(monkeypatch, tmp_path):
    def card(board):
        return SimpleNamespace(
            name="gfx1100",
            board_name_amd=board,
            type=cl.device_type.GPU,
            platform=SimpleNamespace(name="AMD Accelerated Parallel Processing"),
            driver_version="3614.0",
            extensions="cl_khr_fp64 cl_amd_device_attribute_query",
            max_compute_units=48,
            global_mem_size=2**34,
            global_mem_cache_size=2**15,
        )

    monkeypatch.setattr(
        drivers, "all_devices", lambda _: [card("Radeon RX 7900 XT"), card("Radeon PRO W7900")]
    )
    found = drivers.list_devices(tmp_path)
    assert [[one.index for one in select(text, found)[0]] for text in ("w7900", "gfx1100")] == [[1], [0, 1]]
    facts = device_target("opencl", found.devices[1], found.devices, "").testbed.facts
    assert (facts["device"], facts["architecture"], "instance" in facts) == (
        "Radeon PRO W7900",
        "gfx1100",
        False,
    )


@pytest.mark.parametrize(("ticks", "tick"), [(49e6, 1e-9), (1.19e6, 1 / 24e6), (5e4, 1e-6)])
def test_the_tick_of_the_events_clock_is_taken_from_the_hosts(ticks, tick):
    assert measure_tick(iter([0, ticks]).__next__, iter([0, 0.05]).__next__) == pytest.approx(tick)
