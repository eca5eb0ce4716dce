"""Runs from plain numbers, and the site's data read back, for the tests of the charts."""

import re
import uuid
from datetime import timedelta
from functools import partial
from itertools import groupby
from operator import attrgetter
from types import SimpleNamespace

import msgspec
from msgspec.structs import asdict

from bench import model
from bench.history.baseline import compare_with_history
from bench.history.files import Folder
from bench.history.folder import HistoryFolder
from bench.model import Comparison, Method, Result, Run, Status, Verdict
from bench.site import SiteOptions, update
from bench.site.build import rebuild
from bench.site.changes import Change
from bench.site.chunks import RunTable
from bench.site.overview import Row
from bench.site.storage import DATA, decode
from bench.stats.alerts import Thresholds, raise_alerts
from evaluation.simulated_project import commit

REPOSITORY = "https://example.test/owner/kernels"
OPTIONS = SiteOptions(REPOSITORY)


def run(number, *results, device="Test CPU", driver="1", label="", late=0, **fields):
    """A run of commit `number`, `late` minutes after it. A bare number is the time of the case `k`."""
    head = commit(number)
    facts = {"device": device, "driver": driver} if device else {}
    defaults = {
        "id": uuid.uuid5(uuid.NAMESPACE_OID, repr((number, device, label, late, fields))).hex,
        "commit": head,
        "measured_at": head.date + timedelta(minutes=late),
        "testbed": model.Testbed(label=label, facts=facts),
        "results": tuple(r if isinstance(r, Result) else case("k", r) for r in results),
    }
    return Run(**defaults | fields)


def case(name, value=1.0, **fields):
    return Result(name=name, value=value, **fields)


def wrong(name, message="out[3] is 1, expected 2"):
    return Result(name=name, status=Status.WRONG, message=message)


def runs_of(values, start=0, **fields):
    return [run(number, value, **fields) for number, value in enumerate(values, start)]


def paired(number, value, ratio, verdict, **fields):
    found = Comparison(
        name="k",
        method=Method.PAIRED,
        verdict=Verdict(verdict),
        ratio=ratio,
        low=ratio / 1.01,
        high=ratio * 1.01,
    )
    return run(number, value, base=commit(number - 1), comparisons=(found,), **fields)


def build(folder, runs, options=OPTIONS):
    rebuild(Folder(folder), runs, options)
    return folder


def publish(folder, runs):
    """As the jobs of a project would, one for each commit: judge by the history, then store and draw."""
    ancestors = []
    for sha, job in groupby(sorted(runs, key=attrgetter("measured_at")), lambda run: run.commit.sha):
        ancestors.insert(0, sha)
        stored = HistoryFolder(folder)
        judged = compare_with_history(stored.history, list(job), ancestors)
        stored.publish([raise_alerts(run, Thresholds()) for run in judged], partial(update, options=OPTIONS))
    return folder


def contents(folder):
    """All but the chart library, which is large and the same everywhere."""
    paths = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("plotly-"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def rows(files):
    """The current series' rows. Each change has the `commit` that made it and the one that `mended` it."""
    found = []
    for path in sorted(path for path in files if re.match(f"{DATA}/.*/(series|counters)-", path)):
        page = decode(path, files, dict)
        table = msgspec.convert(page["runs"], RunTable, str_keys=True)
        shas = {number: info.sha for number, info in zip(table.runs, table.unpacked(), strict=True)}
        for row in msgspec.convert(page["rows"], list[Row]):
            row.changes = [
                SimpleNamespace(
                    **asdict(one), commit=shas[one.run], mended=shas.get(one.mended_by), stands=one.stands
                )
                for one in msgspec.convert(row.changes or [], list[Change])
            ]
            found.append(row)
    return found
