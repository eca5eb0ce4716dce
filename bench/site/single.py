"""One self-contained HTML file for a few runs, made of the site's own parts."""

from collections.abc import Sequence
from pathlib import Path

from bench.destination import open_for_writing
from bench.model import Commit, Run
from bench.report.efficiency import best_configurations, speedup
from bench.site import SiteOptions
from bench.site.build import write_data
from bench.site.page import application, charting_library, render
from bench.site.storage import DATA, Draft, encode

_WORKING_TREE = Commit(sha="working tree")


def write_report(runs: Sequence[Run], path: Path) -> None:
    draft = Draft()
    write_data(draft, [], _as_one_moment(runs), SiteOptions())
    draft.write(encode(f"{DATA}/report.js", speedups=_speedups(runs), tunings=_tunings(runs)))
    # Within JSON the escape means the same, and no name can close the script element.
    data = [
        content.decode().replace("<", r"\u003c")
        for name, content in draft.written.items()
        if name.startswith(DATA)
    ]
    with open_for_writing(path) as file:
        file.write(render("report.html", scripts=[charting_library(), application(), "".join(data)]))


def _speedups(runs: Sequence[Run]) -> list[tuple[tuple[str, ...], float]]:
    """Each with the key that web/view-report.js finds it by."""
    return [
        ((run.suite, run.testbed.label, run.testbed.fingerprint, result.name), factor)
        for run in runs
        for result in run.results
        if (factor := speedup(result))
    ]


def _tunings(runs: Sequence[Run]) -> list[dict[str, object]]:
    return [
        {"testbed": run.testbed.name, "job": job, "choice": choice, "tried": tried, "lead": lead}
        for run in runs
        for _, job, choice, tried, lead in best_configurations(run.results)
    ]


def _as_one_moment(runs: Sequence[Run]) -> list[Run]:
    """Without a common commit, the second device's run would pass for the successor of the first's."""
    return [run.replace(commit=run.commit or _WORKING_TREE) for run in runs]
