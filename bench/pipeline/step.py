"""One use of the action: what it was asked, and the connections that its stages share."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from bench.ci.github.event import Event, Kind, read_event
from bench.ci.github.inputs import Inputs, Mode
from bench.ci.github.runner import Runner
from bench.errors import InputError, KernelwatchError
from bench.git.checkout import Checkout
from bench.git.command import Remote
from bench.pipeline.lineage import Lineage
from bench.pipeline.troubles import Troubles
from bench.pipeline.workspace import Workspace

if TYPE_CHECKING:
    from bench.ci.github.api import Api

logger = logging.getLogger(__name__)

DEFAULT_SUITE = "kernelwatch.yml"


@dataclass
class Step:
    inputs: Inputs
    runner: Runner
    event: Event
    cleanup: ExitStack
    troubles: Troubles = field(default_factory=Troubles)

    @property
    def suite(self) -> str | None:
        """None where the step only reads results."""
        if self.inputs.mode is Mode.REPORT or self.inputs.output_file_path:
            return None
        return self.inputs.suite or DEFAULT_SUITE

    @property
    def workspace(self) -> Workspace:
        return Workspace(self.runner.workspace)

    @cached_property
    def api(self) -> "Api | None":
        if not (token := self.inputs.github_token.get_secret_value()):
            return None
        from bench.ci.github.api import Api

        return Api(self.runner.api_url, self.runner.repository.name, token)

    @cached_property
    def checkout(self) -> Checkout:
        """Where there is none, as in a job that only reports, commits come from the remote."""
        remote = Remote(self.runner.repository.git_url, self.inputs.github_token.get_secret_value())
        root = self.runner.workspace
        found = Checkout.find(root / self.suite, remote) if self.suite else None
        return self.cleanup.enter_context(found or Checkout.find(root, remote) or Checkout(root, remote))

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.event, self.checkout)

    @cached_property
    def why_not_stored(self) -> str | None:
        inputs = self.inputs
        if not inputs.save_data_file:
            return "'save-data-file' is false"
        return self.event.why_not_stored(inputs.store_branches)


@contextmanager
def open_step(inputs: Inputs, runner: Runner, environment: Mapping[str, str]) -> Iterator[Step]:
    """Whatever makes the step pointless or unsafe is refused here, before anything is measured."""
    with ExitStack() as cleanup:
        step = Step(inputs, runner, read_event(environment), cleanup)
        if step.event.privileged and step.suite:
            raise InputError(
                f"Kernelwatch runs no suite under '{step.event.name}', where a pull request's code could "
                "take the write token. Use 'mode: measure' under 'pull_request', and 'mode: report' under "
                "'workflow_run'."
            )
        if inputs.ref and step.event.kind in (Kind.TIP, Kind.OTHER):
            _follow_ref(step, inputs.ref)
        if step.event.head:
            _find_pull_request(step, *step.event.head)
        yield step


def _follow_ref(step: Step, ref: str) -> None:
    try:
        commit = step.checkout.commit(ref)
    except KernelwatchError as error:
        if not step.api:
            raise InputError(f"input 'ref': {error}") from None
        commit = step.api.commit(ref)
    event = step.event
    if event.branch and not Lineage(event, step.checkout).leads_to(commit.sha, event.commit.sha):
        step.troubles.warn(f"Nothing is stored: 'ref' names a commit that was not found on {event.branch}.")
        event = replace(event, branch=None)
    step.event = replace(event, commit=commit)


def _find_pull_request(step: Step, repository: str, branch: str) -> None:
    """From the event's head commit alone: a number in the artifact would be the fork's to choose."""
    with step.troubles.surviving("The pull request could not be looked up"):
        pull = step.api and step.api.find_pull_request(step.event.commit.sha, repository, branch)
        if not pull:
            logger.info("No open pull request has %.7s as its head any more.", step.event.commit.sha)
            return
        step.event = replace(
            step.event,
            number=pull.number,
            labels=pull.labels,
            base_branch=pull.base_ref,
            base_sha=f"refs/heads/{pull.base_ref}",
        )
