"""Causes and faults, shown on their lines in a pull request's diff."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import islice

from bench.errors import KernelwatchError
from bench.model import Cause, Run, Verdict
from bench.pipeline.lineage import Lineage
from bench.report.changes import describe_change
from bench.report.devices import device_name, gpu_name
from bench.report.explanations import cause_text, faults

logger = logging.getLogger(__name__)

_MOST = 8
"""GitHub shows ten of a level for each step, and the step's own warnings need room."""
_CAUSES_A_CASE = 3
_CASES_A_LINE = 5


@dataclass(frozen=True)
class _Annotation:
    file: str
    line: int
    title: str
    message: str
    fails: bool


def annotate(runs: Sequence[Run], lineage: Lineage) -> None:
    """One annotation for each line and title, the faults first and then each case's largest cause."""
    by_line: dict[tuple[str, int, str], list[_Annotation]] = defaultdict(list)
    causes = sorted(_causes(runs), key=lambda ranked: ranked[0])
    for one in (*_faults(runs), *(annotation for _, annotation in causes)):
        by_line[one.file, one.line, one.title].append(one)
    for group in islice(by_line.values(), _MOST):
        first, messages = (
            _in_authors_commit(group[0], lineage),
            [*dict.fromkeys(one.message for one in group)],
        )
        if more := messages[_CASES_A_LINE:]:
            messages[_CASES_A_LINE:] = [f"And {len(more):,} more."]
        logger.log(
            logging.ERROR if any(one.fails for one in group) else logging.WARNING,
            "%s",
            "\n".join(messages),
            extra={"annotation": {"file": first.file, "line": first.line, "title": first.title}},
        )


def _faults(runs: Sequence[Run]) -> Iterator[_Annotation]:
    for fault in faults(runs):
        if fault.new:
            found = fault.finding
            message = f"{fault.names[0]}: {found.message}"
            yield _Annotation(found.file, found.line, f"Kernelwatch: {fault.kind}", message, found.fails)


def _causes(runs: Sequence[Run]) -> Iterator[tuple[int, _Annotation]]:
    """Each with its rank among its case's causes."""
    for run in runs:
        forecasts = {one.name: one for one in run.forecasts if (one.ratio or 1) > 1}
        muted = {result.key for result in run.results if result.muted}
        told = set()
        for one in forecasts.values():
            if one.verdict is Verdict.SLOWER and one.ratio and not one.muted:
                told.add(one.name)
                gpu, change = gpu_name(one.gpu), describe_change(one.ratio, rough=True)
                outcome = f"{one.name} is forecast to be about {change} on {gpu} (not measured)"
                yield from _on_lines(one.causes, f"Kernelwatch: forecast slower on {gpu}", outcome, one.fails)
        device = device_name(run.testbed)
        for row in run.comparisons:
            if row.verdict is Verdict.SLOWER and row.ratio and row.key not in muted and row.name not in told:
                causes = row.causes or (forecasts[row.name].causes if row.name in forecasts else ())
                outcome = f"{row.name} ran {describe_change(row.ratio)} on {device}"
                yield from _on_lines(causes, f"Kernelwatch: slower on {device}", outcome, row.fails)


def _on_lines(
    causes: Sequence[Cause], title: str, outcome: str, fails: bool
) -> Iterator[tuple[int, _Annotation]]:
    for rank, cause in enumerate(causes[:_CAUSES_A_CASE]):
        if cause.file and cause.line:
            message = f"{outcome}: this line {cause_text(cause)}."
            yield rank, _Annotation(cause.file, cause.line, title, message, fails)


def _in_authors_commit(annotation: _Annotation, lineage: Lineage) -> _Annotation:
    """The diff numbers the lines of the pull request's head, but the test merge was analysed."""
    analysed, shown = lineage.checked_out, lineage.commit
    if not analysed or analysed.sha == shown.sha:
        return annotation
    try:
        ours, theirs = (
            (lineage.checkout.read(commit.sha, annotation.file) or b"").split(b"\n")
            for commit in (analysed, shown)
        )
    except KernelwatchError as error:
        logger.info("An annotation has the test merge's line number: %s", error)
        return annotation
    for start, other, size in SequenceMatcher(None, ours, theirs).get_matching_blocks():
        if start < annotation.line <= start + size:
            return replace(annotation, line=annotation.line - start + other)
    return annotation
