"""The action: its inputs and its event, translated for the pipeline."""

import logging
import os
import signal
from collections.abc import Mapping
from contextlib import ExitStack, chdir
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from bench.ci.certificates import trusting
from bench.ci.github.children import hide_from_children
from bench.ci.github.event import WorkflowEvent, read_event
from bench.ci.github.frontend import GitHubFrontend, Outputs
from bench.ci.github.inputs import LATEST_RELEASE, Inputs, Mode, read_inputs
from bench.ci.github.log import take_over_logging
from bench.ci.github.runner import Runner
from bench.ci.github.sources import collect_legs, own_runs
from bench.ci.github.workspace import Workspace
from bench.collector import collect_seldom
from bench.errors import InputError, KernelwatchError, UnavailableError
from bench.git.checkout import Checkout
from bench.git.command import Remote
from bench.history.branch import HistoryBranch, Place, Publishing
from bench.model import Run
from bench.pipeline.archive import Archive
from bench.pipeline.diagnostics import Diagnostics
from bench.pipeline.gate import Gate, with_base_rules
from bench.pipeline.lineage import Kind, Lineage
from bench.pipeline.reading import originals
from bench.pipeline.reporting import ReportFiles
from bench.pipeline.run import Pipeline
from bench.pipeline.stores import BranchStore, FileStore, Store
from bench.processes import stop_on_signals
from bench.report.comment import Context
from bench.rules import RuleFiles
from bench.site import SiteOptions
from bench.stats.alerts import Thresholds

if TYPE_CHECKING:
    from bench.ci.github.api import Api
    from bench.ci.github.pages import Pages

logger = logging.getLogger(__name__)

_OTHER_CHECKOUT = "benchmark-data-repository"
"""Where github-action-benchmark leaves a commit for `gh-repository` that it does not push."""
_CULPRITS_LOOKED_UP = 20
_MEASURED_ONLY = "This job only measured. The job that reports will compare with the history."


def main() -> int:
    log = take_over_logging()
    stop_on_signals()
    hide_from_children()
    collect_seldom()
    runner = None
    try:
        runner = Runner.of(os.environ)
        inputs = read_inputs(os.environ, runner.locate)
        log.secrets = inputs.secrets
        with chdir(runner.workspace), ExitStack() as cleanup:
            return _Action(inputs, runner, cleanup).run(os.environ)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except KernelwatchError as error:
        logger.error("%s", error)
        status = error.exit_status
    except OSError as error:
        logger.error("%s", error)
        status = UnavailableError.exit_status
    except Exception:
        # Python's own traceback would reach the runner unescaped, with whatever text it quotes.
        logger.exception("Kernelwatch has a bug; please report it.")
        status = UnavailableError.exit_status
    if runner:
        runner.set_outputs(Outputs().by_name())
    return status


class _Action:
    def __init__(self, inputs: Inputs, runner: Runner, cleanup: ExitStack) -> None:
        self.inputs, self.runner, self.cleanup = inputs, runner, cleanup
        self.workspace = Workspace(runner.workspace)
        self.diagnostics = Diagnostics(inputs.secrets)
        self.token = inputs.github_token.get_secret_value()
        own = runner.repository
        self.history_repository = own.other(inputs.gh_repository) if inputs.gh_repository else own

    def run(self, environment: Mapping[str, str]) -> int:
        """Whatever makes the step pointless or unsafe is refused before anything is measured."""
        inputs = self.inputs
        for name, path in inputs.destinations.items():
            self.runner.check_destination(path, name)
        if inputs.ca_certificates:
            self.cleanup.enter_context(trusting(inputs.ca_certificates))
        event = self._event(environment)
        baseline = self._baseline()
        lineage = Lineage(event, self._checkout, baseline and self._checkout.commit(baseline).sha)
        why_not_stored = event.why_not_stored(inputs.store_branches)
        if not inputs.save_data_file:
            why_not_stored = "'save-data-file' is false"
        archive = Archive(self._store(lineage), lineage, self.diagnostics, why_not_stored)
        for sentence in inputs.ignored:
            self.diagnostics.warn(sentence)

        gate = self._gate(lineage, trusted=not event.privileged)
        if inputs.mode is Mode.REPORT:
            runs, matrix = collect_legs(inputs, self.workspace, archive, trusted=not event.privileged)
        else:
            runs, matrix = own_runs(inputs, self.runner, archive, gate), None
        runs = [self._with_pull_requests(run) for run in runs]
        paths = (inputs.results_file, inputs.csv_path, inputs.markdown_path, inputs.html_path)
        pages = self._pages(event)
        pipeline = Pipeline(
            GitHubFrontend(inputs, self.runner, lineage, lambda: self._api, pages),
            self.diagnostics,
            gate,
            archive=None if inputs.mode is Mode.MEASURE else archive,
            files=ReportFiles(*paths, writing=self.workspace.writing),
            context=self._context(event, pages, baseline),
            template=self._template(),
        )
        return pipeline.run(runs, matrix)

    @cached_property
    def _api(self) -> "Api | None":
        if not self.token:
            return None
        from bench.ci.github.api import Api

        return Api(self.runner.api_url, self.runner.repository.name, self.token)

    @cached_property
    def _checkout(self) -> Checkout:
        """Where there is none, as in a job that only reports, commits come from the remote."""
        remote = Remote(self.runner.repository.git_url, self.token)
        root, suite = self.workspace.root, self.inputs.suite_to_run
        found = Checkout.find(root / suite, remote) if suite else None
        return self.cleanup.enter_context(found or Checkout.find(root, remote) or Checkout(root, remote))

    def _event(self, environment: Mapping[str, str]) -> WorkflowEvent:
        event = read_event(environment)
        if event.privileged and self.inputs.suite_to_run:
            raise InputError(
                f"Kernelwatch runs no suite under '{event.name}', where a pull request's code could "
                "take the write token. Use 'mode: measure' under 'pull_request', and 'mode: report' under "
                "'workflow_run'."
            )
        if self.inputs.ref and event.kind in (Kind.TIP, Kind.OTHER):
            return self._at_ref(event, self.inputs.ref)
        return self._with_pull_request(event, *event.head) if event.head else event

    def _at_ref(self, event: WorkflowEvent, ref: str) -> WorkflowEvent:
        try:
            commit = self._checkout.commit(ref)
        except KernelwatchError as error:
            if not self._api:
                raise InputError(f"input 'ref': {error}") from None
            commit = self._api.commit(ref)
        if event.branch and not Lineage(event, self._checkout).leads_to(commit.sha, event.commit.sha):
            self.diagnostics.warn(
                f"Nothing is stored: 'ref' names a commit that was not found on {event.branch}."
            )
            event = replace(event, branch=None)
        return replace(event, commit=commit)

    def _with_pull_request(self, event: WorkflowEvent, repository: str, branch: str) -> WorkflowEvent:
        """From the event's head commit alone: a number in the artifact would be the fork's to choose."""
        with self.diagnostics.surviving("The pull request could not be looked up"):
            if pull := self._api and self._api.find_pull_request(event.commit.sha, repository, branch):
                return replace(
                    event,
                    number=pull.number,
                    labels=pull.labels,
                    base_branch=pull.base_ref,
                    base_sha=f"refs/heads/{pull.base_ref}",
                )
            logger.info("No open pull request has %.7s as its head any more.", event.commit.sha)
        return event

    def _with_pull_requests(self, run: Run) -> Run:
        """A culprit's subject names its pull request only after some kinds of merge."""
        if not run.culprits or self.inputs.mode is Mode.MEASURE or not self._api:
            return run
        commits = [*dict.fromkeys(culprit.commit for culprit in run.culprits)][:_CULPRITS_LOOKED_UP]
        try:
            numbers = {sha: pull.number for sha in commits if (pull := self._api.merged_pull_request(sha))}
        except KernelwatchError as error:
            logger.info("The culprits' pull requests could not be looked up: %s", error)
            return run
        culprits = (
            one.replace(pull_request=numbers.get(one.commit, one.pull_request)) for one in run.culprits
        )
        return run.replace(culprits=tuple(culprits))

    def _gate(self, lineage: Lineage, *, trusted: bool) -> Gate:
        inputs = self.inputs
        fail_threshold = inputs.fail_threshold if inputs.fail_on_alert else None
        gate = Gate(
            Thresholds(inputs.alert_threshold, fail_threshold, inputs.fail_on_alert),
            main_figures_only=inputs.fail_on_metrics == "main",
            fail_on_forecast=inputs.fail_on_forecast,
            fail_on_finding=inputs.fail_on_finding,
        )
        with self.diagnostics.surviving("The rules were not applied"):
            files = RuleFiles(inputs.rules, inputs.suite_to_run, inputs.bench_on)
            gate = replace(gate, rules=files.read())
            if trusted:
                gate = with_base_rules(gate, lineage, files)
        return gate

    def _baseline(self) -> str | None:
        if self.inputs.baseline != LATEST_RELEASE:
            return self.inputs.baseline
        if not self._api:
            raise InputError(f"'baseline: {LATEST_RELEASE}' needs 'github-token'")
        if tag := self._api.latest_release():
            return f"refs/tags/{tag}"
        self.diagnostics.warn("There is no release yet, so the usual baseline serves.")
        return None

    def _pages(self, event: WorkflowEvent) -> "Pages | None":
        """This repository's site, where it has one that may hold the charts."""
        inputs = self.inputs
        elsewhere = inputs.gh_repository or inputs.external_data_json_path or inputs.mode is Mode.MEASURE
        if elsewhere or not event.has_pages or not self._api:
            return None
        from bench.ci.github.pages import Pages

        return Pages(self._api, inputs.gh_pages_branch, event.repository_bytes)

    @cached_property
    def _place(self) -> Place:
        inputs, repository, token = self.inputs, self.history_repository, self.token
        elsewhere = repository.server_url != self.runner.repository.server_url
        if elsewhere or (inputs.gh_repository and inputs.gh_repository_token):
            token = inputs.gh_repository_token.get_secret_value()
        remote = Remote(repository.git_url, token)
        return Place(remote, inputs.gh_pages_branch, inputs.benchmark_data_dir_path)

    def _store(self, lineage: Lineage) -> Store:
        inputs, code_url = self.inputs, self.runner.repository.url
        if inputs.external_data_json_path:
            return FileStore(inputs.external_data_json_path, code_url, self.workspace.writing)
        publishing = Publishing(
            committer_name=inputs.committer_name,
            committer_email=inputs.committer_email,
            repository_url=code_url,
            push=inputs.auto_push,
            export_data_js=inputs.export_data_js,
        )
        remedy = "Give the job 'contents: write' under 'permissions'"
        if inputs.gh_repository:
            remedy = "Give 'gh-repository-token' write access to that repository"
        store = BranchStore(
            HistoryBranch(self._place, publishing, self._local_clone(lineage), inputs.skip_fetch_gh_pages),
            SiteOptions(code_url, inputs.max_items_in_chart),
            self.diagnostics,
            self.cleanup,
            remedy,
        )
        if inputs.keep_original_files and inputs.output_file_path:
            store.originals = partial(originals, inputs.output_file_path, inputs.tool, self.diagnostics)
        return store

    def _local_clone(self, lineage: Lineage) -> Path | None:
        """The clone whose local branch takes the commit that is not pushed."""
        if not self.inputs.gh_repository:
            return lineage.checkout.root if lineage.checked_out else None
        folder = self.workspace.root / _OTHER_CHECKOUT
        return folder if folder.exists() or not self.inputs.auto_push else None

    def _context(self, event: WorkflowEvent, pages: "Pages | None", baseline: str | None) -> Context:
        inputs, measures_only = self.inputs, self.inputs.mode is Mode.MEASURE
        charted = not measures_only and not inputs.external_data_json_path
        site = inputs.pages_url or (pages and pages.url) or self.history_repository.pages_url
        notes = [_MEASURED_ONLY] if measures_only else []
        if baseline:
            notes.append(f"The baseline is {baseline.removeprefix('refs/tags/')}.")
        return Context(
            suite=inputs.name,
            repository_url=self.runner.repository.url,
            site_url=f"{site}/{self._place.folder}" if charted else "",
            run_url=self.runner.run_url or "",
            cc=inputs.alert_comment_cc_users,
            head=event.merge_sha,
            accept_label=inputs.accept_label if event.number else None,
            merging=event.kind in (Kind.PULL_REQUEST, Kind.MERGE_QUEUE),
            summarised=inputs.summary_always,
            fixed_baseline=bool(baseline),
            notes=notes,
        )

    def _template(self) -> Path | None:
        if self.inputs.comment_template:
            with self.diagnostics.surviving("The usual layout is shown"):
                return self.workspace.inside(self.inputs.comment_template, "comment-template")
        return None
