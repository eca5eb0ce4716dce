from bench.backends.interceptor.records import Launch, Snapshot
from bench.capture.ranking import rank


def launched(kernel, shape, ns, times=1, build=1):
    snapshot = Snapshot(kernel, shape, build, ns, (), (shape,), (), (), "")
    return [snapshot, *[Launch(kernel, shape, build, ns)] * times]


def summary(records):
    return [(one.name, one.launches, one.sizes[0].snapshots[0].shape) for one in rank(records)]


def test_many_short_launches_can_outweigh_a_long_one():
    assert summary(launched("long", 1, 50) + launched("short", 2, 1, 100)) == [
        ("short", 100, 2),
        ("long", 1, 1),
    ]


def test_a_sweep_through_sizes_is_one_case():
    records = [record for size in range(1, 41) for record in launched("wave", size, size)]
    assert summary(records) == [("wave", 40, 40)]


def test_a_size_or_a_build_that_matters_has_a_case_of_its_own():
    records = launched("k", 1, 60) + launched("k", 2, 30) + launched("k", 3, 1) + launched("k", 4, 5, build=2)
    assert summary(records) == [("k", 2, 1), ("k-2", 1, 2), ("k-3", 1, 4)]


def test_an_interrupted_launch_does_not_stand_for_a_sweep():
    records = [record for size in range(2, 41) for record in launched("wave", size, size)]
    assert summary(launched("wave", 1, 5000) + records) == [("wave", 40, 40)]
