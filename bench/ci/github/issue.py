"""One open issue that lists the default branch's regressions until they are mended."""

import base64
import logging
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import msgspec
from pydantic import AliasPath, Field

from bench.ci.comments import Stamp, digest, upsert
from bench.ci.faults import Reply
from bench.ci.github.api import Api
from bench.ci.github.comments import GitHubThread
from bench.ci.regressions import Regression, regressions_in, still_open
from bench.pipeline.lineage import Lineage
from bench.pipeline.reporting import Report
from bench.report.comment import COMMENT_LIMIT
from bench.report.templating import own_template
from bench.report.text import clip, one_line

logger = logging.getLogger(__name__)

_MARKER = re.compile(r"<!-- kernelwatch issue=(?P<key>\w+) state=(?P<state>[\w+/=]*) -->")
_ROWS = 50
_LARGEST_STATE = 2**22
_NAME_LENGTH = 100


class _Issue(Reply):
    number: int
    body: str | None = None
    html_url: str = ""
    author: str | None = Field(None, validation_alias=AliasPath("user", "login"))


@dataclass(frozen=True)
class RegressionIssue:
    api: Api
    key: str
    report: Report
    lineage: Lineage

    def update(self) -> None:
        """An edit notifies nobody, so each commit with a regression also gets its report as a comment."""
        issue = self.api.retries.run(self._attempt)
        if issue and any(regressions_in(self.report.merged.runs)):
            sha = self.lineage.commit.sha
            thread = GitHubThread.issue(self.api, issue.number)
            upsert(thread, f"{self.key}\0{sha}", self.report.markdown(), Stamp(sha))
            logger.info("The regressions are listed in %s", issue.html_url)

    def _attempt(self) -> _Issue | None:
        """Starts from the list of issues, because a request that failed may have taken effect."""
        issue, earlier = self._find()
        remaining = still_open(earlier, self.report.merged.runs, cache(self._came_later))
        path = f"{self.api.root}/issues"
        if not issue and remaining:
            suite = clip(one_line(self.report.context.suite), _NAME_LENGTH)
            title = f"Performance regressions on {self.lineage.event.branch}: {suite}"
            return self.api.send(_Issue, "POST", path, {"title": title, "body": self._body(remaining)})
        if issue and remaining != earlier:
            changes = {"body": self._body(remaining)} | ({} if remaining else {"state": "closed"})
            self.api.send(object, "PATCH", f"{path}/{issue.number}", changes)
        return issue

    def _came_later(self, sha: str) -> bool:
        own = self.lineage.commit.sha
        return not self.lineage.leads_to(sha, own) and self.lineage.leads_to(own, sha)

    def _find(self) -> tuple[_Issue | None, list[Regression]]:
        """Anyone can paste the marker, so the author must be this token's too."""
        login = self.api.login()
        # Gitea has its own word for `creator`.
        mine = {"creator": login, "created_by": login}
        for issue in self.api.pages(_Issue, f"{self.api.root}/issues", state="open", **mine):
            marker = _MARKER.match(issue.body or "")
            if marker and marker["key"] == digest(self.key) and issue.author == login:
                return issue, _unpack(marker["state"])
        return None, []

    def _body(self, regressions: Sequence[Regression]) -> str:
        """Past the size that GitHub takes, the oldest regressions are kept."""
        state = base64.b64encode(zlib.compress(msgspec.json.encode(regressions))).decode()
        text = own_template("issue.md.jinja").render(
            regressions=regressions[:_ROWS],
            more=max(len(regressions) - _ROWS, 0),
            context=self.report.context,
            sha=self.lineage.commit.sha,
        )
        body = f"<!-- kernelwatch issue={digest(self.key)} state={state} -->\n{text}"
        return body if len(body) <= COMMENT_LIMIT else self._body(regressions[: len(regressions) // 2])


def _unpack(state: str) -> list[Regression]:
    try:
        content = zlib.decompressobj().decompress(base64.b64decode(state), _LARGEST_STATE)
        return msgspec.json.decode(content, type=list[Regression])
    except (ValueError, zlib.error, msgspec.DecodeError):
        logger.warning("The issue's hidden first line was edited, so its list starts anew.")
        return []
