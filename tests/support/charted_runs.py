"""Runs from plain numbers, and the site's data read back, for the tests of the charts."""

import uuid
from datetime import timedelta

from bench import model
from bench.history.files import Folder
from bench.model import Comparison, Method, Result, Run, Status, Verdict
from bench.site import SiteOptions
from bench.site.build import rebuild
from bench.site.overview import Row
from bench.site.storage import DATA, decode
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


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def rows(folder):
    """The first screen's rows."""
    files = contents(folder)
    pages = [decode(path, files) for path in sorted(files) if path.startswith(DATA) and "/series-" in path]
    return [Row(*fields) for page in pages for fields in page["rows"]]
