"""`kernelwatch report`: the action's pipeline, on any CI system or none."""

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bench.cli.output import (
    TOKEN,
    Terminal,
    analysis_gate_options,
    gate_options,
    output_options,
    secret,
    take_files,
    take_gate,
    tool_option,
)
from bench.errors import InputError

if TYPE_CHECKING:
    from bench.ci.gitlab.frontend import GitLab
    from bench.git.checkout import Checkout
    from bench.model import Run
    from bench.pipeline.diagnostics import Diagnostics
    from bench.pipeline.lineage import Event, Lineage
    from bench.pipeline.reporting import Report
    from bench.pipeline.stores import Store
    from bench.report.comment import Context

WEBHOOK = "KERNELWATCH_WEBHOOK"


@click.command()
@click.argument("results", nargs=-1, required=True)
@click.option(
    "--history", metavar="FOLDER_OR_URL", help="A history's folder, or a git remote that holds one."
)
@click.option("--history-branch", default="gh-pages", show_default=True, help="The remote's branch.")
@click.option("--history-folder", default="dev/bench", show_default=True, help="The folder in that branch.")
@click.option("--store", is_flag=True, help="Add the results to the history, and update its charts.")
@click.option("--commit", metavar="GIT_REF", help="What was measured, in place of the checkout's commit.")
@click.option("--branch", metavar="NAME", help="The branch that it is on, in place of the checkout's.")
@click.option("--baseline", metavar="GIT_REF", help="Compare with the runs up to this tag or commit.")
@click.option("--name", default="Benchmark", help="The suite's name in the history and in the report.")
@click.option("--testbed", default="", metavar="LABEL", help="Your name for the machine that measured.")
@click.option("--expect-testbed", multiple=True, metavar="LABEL", help="Fail if this one sent no results.")
@tool_option
@gate_options
@analysis_gate_options
@click.option("--accept", is_flag=True, help="Report regressions, but do not fail for them.")
@click.option("--accept-label", default="accept-regression", help="The GitLab label that does the same.")
@click.option("--comment", is_flag=True, help=f"Comment on the GitLab merge request, with ${TOKEN}.")
@click.option("--pages-url", metavar="URL", help="Where the history's folder is served, for links.")
@output_options
def report(results: tuple[str, ...], **options: Any) -> None:
    """Judge RESULTS against a history, write the report, store them and gate.

    RESULTS are files, folders or globs: ours or another harness's.
    """
    from bench.formats import read_runs
    from bench.git.checkout import Checkout
    from bench.pipeline.archive import Archive
    from bench.pipeline.diagnostics import Diagnostics
    from bench.pipeline.gate import with_base_rules
    from bench.pipeline.lineage import Lineage
    from bench.pipeline.reading import named_by_content, without_secrets
    from bench.pipeline.run import Matrix, Pipeline
    from bench.processes import stop_on_signals

    stop_on_signals()
    files, (gate, rule_files), given = take_files(options), take_gate(options), _Options(**options)
    diagnostics = Diagnostics(tuple(filter(None, (secret(TOKEN), secret(WEBHOOK)))))
    runs = read_runs(results, tool=given.tool, suite=given.name, label=given.testbed, log_notes=False)
    with ExitStack() as cleanup:
        checkout = cleanup.enter_context(Checkout.find(Path.cwd()) or Checkout(Path.cwd()))
        event = _event(given, checkout)
        lineage = Lineage(event, checkout, checkout.commit(given.baseline).sha if given.baseline else None)
        context = _context(given, event)
        store = _store(given, context, diagnostics, cleanup)
        origin = {"commit": lineage.commit if event.commit.sha else None, "branch": event.branch}
        runs = [without_secrets(run.replace(baseline=None, **origin), diagnostics.secrets) for run in runs]
        pipeline = Pipeline(
            _Frontend(given, lineage, _gitlab(lineage)),
            diagnostics,
            with_base_rules(gate, lineage, rule_files),
            archive=Archive(store, lineage, diagnostics, _why_not_stored(given, event)) if store else None,
            files=files,
            context=context,
        )
        sys.exit(pipeline.run([named_by_content(run) for run in runs], Matrix(given.expect_testbed)))


@dataclass(frozen=True)
class _Options:
    history: str | None
    history_branch: str
    history_folder: str
    store: bool
    commit: str | None
    branch: str | None
    baseline: str | None
    name: str
    testbed: str
    expect_testbed: tuple[str, ...]
    tool: str | None
    accept: bool
    accept_label: str
    comment: bool
    pages_url: str | None

    def __post_init__(self) -> None:
        from bench.ci.gitlab.job import in_gitlab

        if not self.history and (self.store or self.baseline):
            raise click.UsageError("--store and --baseline need --history")
        if self.comment and not in_gitlab(os.environ):
            raise click.UsageError("--comment works in GitLab CI. Elsewhere, post the file of --markdown")
        if address := secret(WEBHOOK):
            from bench.ci.webhook import check_address

            check_address(address, WEBHOOK)


@dataclass(frozen=True)
class _Frontend(Terminal):
    given: _Options
    lineage: "Lineage"
    gitlab: "GitLab | None"

    def accepted_by(self, runs: "Sequence[Run]") -> str | None:
        if self.gitlab and self.gitlab.has_label(self.given.accept_label, runs):
            return self.given.accept_label
        return "--accept" if self.given.accept else None

    def notify(self, report: "Report") -> None:
        given, event, surviving = self.given, self.lineage.event, report.diagnostics.surviving
        if given.comment and self.gitlab:
            with surviving("No comment was posted"):
                self.gitlab.comment(report, f"{given.name}\0{given.testbed}")
        # Where no CI system names the default branch, it is the one whose runs are stored.
        if secret(WEBHOOK) and (event.on_default_branch if event.default_branch else given.store):
            from bench.ci.webhook import call_webhook

            with surviving("The webhook was not called"):
                call_webhook(secret(WEBHOOK), report, self.lineage)


def _event(given: _Options, checkout: "Checkout") -> "Event":
    from bench.ci.gitlab.job import in_gitlab, read_event
    from bench.pipeline.lineage import local_event

    if not in_gitlab(os.environ):
        event = local_event(checkout, given.commit, storing=given.store)
    elif given.commit:
        named = local_event(checkout, given.commit, storing=given.store).commit
        event = replace(read_event(os.environ), commit=named)
    else:
        event = read_event(os.environ)
    if given.store and not event.commit.sha:
        raise InputError("--store needs a commit: run this in a git checkout, or give --commit")
    return replace(event, branch=given.branch or event.branch)


def _why_not_stored(given: _Options, event: "Event") -> str | None:
    if event.number:
        return "a merge request's runs never are"
    return None if given.store else "--store is not given"


def _gitlab(lineage: "Lineage") -> "GitLab | None":
    from bench.ci.gitlab.job import in_gitlab

    if not in_gitlab(os.environ):
        return None
    from bench.ci.gitlab.api import Api
    from bench.ci.gitlab.frontend import GitLab

    return GitLab(lineage, Api.of(os.environ, secret(TOKEN)) if secret(TOKEN) else None)


def _context(given: _Options, event: "Event") -> "Context":
    from bench.ci.gitlab.job import in_gitlab, with_links
    from bench.report.comment import Context

    context = Context(
        suite=given.name,
        site_url=given.pages_url and given.pages_url.rstrip("/"),
        accept_label=given.accept_label if event.number else None,
        merging=bool(event.number) or not given.store,
        fixed_baseline=bool(given.baseline),
        notes=(f"The baseline is {given.baseline}.",) if given.baseline else (),
    )
    return with_links(context, os.environ) if in_gitlab(os.environ) else context


def _store(
    given: _Options, context: "Context", diagnostics: "Diagnostics", cleanup: ExitStack
) -> "Store | None":
    from bench.history.branch import HistoryBranch
    from bench.history.place import Place, Publishing, remote_at
    from bench.pipeline.stores import BranchStore, FolderStore
    from bench.site import SiteOptions

    if not given.history:
        return None
    path, charts = Path(given.history).expanduser(), SiteOptions(context.repository_url)
    publishing = Publishing("Kernelwatch", "kernelwatch@localhost", context.repository_url or "")
    if not (remote := remote_at(given.history, secret(TOKEN))):
        if path.exists() and not path.is_dir():
            raise InputError(f"--history: {path} is a file; name the folder that holds the history")
        return FolderStore(path, publishing, charts)
    place = Place(remote, given.history_branch, given.history_folder)
    remedy = f"Put a token that may write to the repository in {TOKEN}"
    return BranchStore(HistoryBranch(place, publishing), charts, diagnostics, cleanup, remedy)
