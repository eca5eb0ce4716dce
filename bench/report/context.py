"""What a report needs to know besides the runs, and the addresses that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import quote

from bench.model import DEFAULT_SUITE_NAME, Run

_LONGEST_LINK = 1000


@dataclass(frozen=True)
class Context:
    suite: str = DEFAULT_SUITE_NAME
    repository_url: str | None = None
    site_url: str | None = None
    """The address of the history's folder on Pages."""
    run_url: str | None = None
    cc: Sequence[str] = ()
    """Mentions from the workflow's own inputs, for an alert that nobody has accepted."""
    accepted_by: str | None = None
    """The label with which a maintainer accepted the regressions."""
    accept_label: str | None = None
    """The label with which one could."""
    loosened: Sequence[str] = ()
    """A sentence for each rule that the change loosens."""
    merging: bool = True
    """The change awaits merging, so the first line advises on that."""
    fixed_baseline: bool = False
    """The user names the baseline, so it does not move on with the branch."""
    stored: bool = False
    """This job adds the runs to the history."""
    summarised: bool = False
    """The page at `run_url` has the table of all results."""
    head: str | None = None
    """The commit that links to source lines lead to, where it is not the run's own."""
    forge: Literal["github", "gitlab"] = "github"
    notes: Sequence[str] = ()
    now: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def request(self) -> str:
        return "merge request" if self.forge == "gitlab" else "pull request"

    def commit_url(self, sha: str) -> str:
        return self._url("commit", sha)

    def request_url(self, number: int) -> str:
        return self._url("merge_requests" if self.forge == "gitlab" else "pull", str(number))

    def source_url(self, run: Run, file: str, line: int | None) -> str:
        """Empty for a file outside the repository, such as a built-in kernel's."""
        sha, parts = self.head or (run.commit and run.commit.sha), file.split("/")
        if not sha or {"", ".."} & set(parts):
            return ""
        url = self._url("blob", sha, *parts)
        return f"{url}#L{line}" if url and line else url

    def _url(self, *parts: str) -> str:
        if not self.repository_url:
            return ""
        root = f"{self.repository_url}/-" if self.forge == "gitlab" else self.repository_url
        return short_enough("/".join([root, *(quote(part, safe="", errors="replace") for part in parts)]))


def short_enough(url: str) -> str:
    """No one link may fill a comment."""
    return url if len(url) <= _LONGEST_LINK else ""
