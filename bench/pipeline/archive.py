"""The history that this step compares with and adds to: a branch, or one JSON file."""

import logging
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from bench import site
from bench.errors import UnavailableError
from bench.formats import result_files
from bench.formats.files import read_limited
from bench.git.command import GitDeniedError, Remote
from bench.history.branch import HistoryBranch, Place, Publishing
from bench.history.external import ExternalHistory
from bench.history.files import Files
from bench.history.store import History
from bench.model import Run
from bench.pipeline.step import Step
from bench.redaction import redact

logger = logging.getLogger(__name__)

_OTHER_CHECKOUT = "benchmark-data-repository"
"""Where github-action-benchmark leaves a commit for `gh-repository` that it does not push."""


class Archive:
    """Its inputs are checked at once, but nothing is fetched until the history is asked for."""

    def __init__(self, step: Step) -> None:
        inputs, own = step.inputs, step.runner.repository
        repository = own.other(inputs.gh_repository) if inputs.gh_repository else own
        token = inputs.github_token
        if repository.server_url != own.server_url or (inputs.gh_repository and inputs.gh_repository_token):
            token = inputs.gh_repository_token
        remote = Remote(repository.git_url, token.get_secret_value())
        self.step = step
        self._place = Place(remote, inputs.gh_pages_branch, inputs.benchmark_data_dir_path)
        pages = inputs.pages_url or repository.pages_url
        self.site_url = "" if inputs.external_data_json_path else f"{pages}/{self._place.folder}"

    @property
    def history(self) -> History:
        return self._store.history

    def publish(self, runs: Sequence[Run]) -> None:
        inputs = self.step.inputs
        if isinstance(self._store, HistoryBranch):
            added = self._push(self._store, runs)
            place = f"the {'' if inputs.auto_push else 'local '}branch {inputs.gh_pages_branch}"
        else:
            place = str(inputs.external_data_json_path)
            with self.step.workspace.writing(Path(place)):
                added = self._store.publish(runs)
        logger.info("Stored %d new run(s) in %s.", len(added), place)

    def _push(self, branch: HistoryBranch, runs: Sequence[Run]) -> list[Run]:
        options = site.SiteOptions(self.step.runner.repository.url, self.step.inputs.max_items_in_chart)

        def derive(files: Files, added: Sequence[Run], everything: Callable[[], Iterable[Run]]) -> None:
            site.update(files, added, everything, options)

        try:
            return branch.publish(runs, derive, self._originals())
        except GitDeniedError as error:
            remedy = (
                "Give 'gh-repository-token' write access to that repository"
                if self.step.inputs.gh_repository
                else "Give the job 'contents: write' under 'permissions'"
            )
            raise UnavailableError(f"the token may not push. {remedy}. {error}") from None
        finally:
            self.step.troubles.note(*branch.notices)

    def _originals(self) -> list[tuple[str, bytes]]:
        inputs = self.step.inputs
        originals = []
        if inputs.keep_original_files and inputs.output_file_path:
            with self.step.troubles.surviving("The original files were not kept"):
                for path in result_files(inputs.output_file_path, inputs.tool):
                    # Latin-1 gives every byte back as it was.
                    text = redact(read_limited(path).decode("latin-1"), inputs.secrets)
                    originals.append((path.name, text.encode("latin-1")))
        return originals

    @cached_property
    def _store(self) -> HistoryBranch | ExternalHistory:
        step, inputs = self.step, self.step.inputs
        code_url = step.runner.repository.url
        if inputs.external_data_json_path:
            return ExternalHistory(step.workspace.root / inputs.external_data_json_path, code_url)
        branch = HistoryBranch(
            self._place,
            Publishing(
                committer_name=inputs.committer_name,
                committer_email=inputs.committer_email,
                repository_url=code_url,
                push=inputs.auto_push,
                export_data_js=inputs.export_data_js,
            ),
            checkout=self._checkout(),
            skip_fetch=inputs.skip_fetch_gh_pages,
        )
        step.cleanup.enter_context(branch)
        step.troubles.note(*branch.notices)
        return branch

    def _checkout(self) -> Path | None:
        """The clone whose local branch takes the commit that is not pushed."""
        if not self.step.inputs.gh_repository:
            return self.step.checkout.root if self.step.lineage.checked_out else None
        folder = self.step.workspace.root / _OTHER_CHECKOUT
        return folder if folder.exists() or not self.step.inputs.auto_push else None
