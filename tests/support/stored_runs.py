"""Made-up runs, for the history's tests and evaluations."""

import hashlib
import json
import random
from datetime import UTC, datetime, timedelta
from typing import Any

from bench.model import Commit, Result, Run

START = datetime(2024, 1, 1, tzinfo=UTC)


def sha(number: int) -> str:
    return hashlib.sha1(b"%d" % number).hexdigest()


def run_at(number: int, series: int = 1, samples: int = 0, **fields: Any) -> Run:
    """A new measurement of commit `number`, made 4 hours after that of the commit before."""
    noise = random.Random(number)
    results = [
        Result(
            name=f"kernel{case // 10}[n={2 ** (case % 10 + 10)}]",
            value=(case + 1) * 1e-5 * noise.gauss(1, 0.02),
            samples=tuple((case + 1) * 1e-5 * noise.gauss(1, 0.02) for _ in range(samples)),
        )
        for case in range(series)
    ]
    defaults = {
        "commit": Commit(sha=sha(number), subject=f"Change {number}", parents=(sha(number - 1),)),
        "measured_at": START + timedelta(hours=4 * number),
        "results": tuple(results),
    }
    return Run(**defaults | fields)


def old_entry(number: int, series: int = 1) -> dict[str, Any]:
    """A run as github-action-benchmark stores it."""
    person = {"email": "dev@example.invalid", "name": "Dev", "username": "dev"}
    run = run_at(number, series)
    return {
        "commit": {"author": person, "committer": person, "id": sha(number), "message": f"Change {number}"},
        "date": int(run.measured_at.timestamp() * 1000),
        "tool": "cargo",
        "benches": [
            {"name": result.name, "value": round(result.value * 1e9, 2), "range": "± 12", "unit": "ns/iter"}
            for result in run.results
            if result.value
        ],
    }


def data_js(entries: list[dict[str, Any]]) -> bytes:
    document = {"lastUpdate": 0, "repoUrl": "https://example.invalid/o/r", "entries": {"Benchmark": entries}}
    return b"window.BENCHMARK_DATA = " + json.dumps(document, indent=2).encode()
