"""A call to the user's own address, for a regression on the default branch."""

import html
import logging
import re

import msgspec

from bench.ci.faults import Retries
from bench.ci.http import request
from bench.ci.regressions import regressions_in
from bench.errors import InputError, counted
from bench.pipeline.lineage import Lineage
from bench.pipeline.reporting import Report
from bench.report.text import clip, one_line

logger = logging.getLogger(__name__)

_NAMES_IN_TEXT = 10
_NAME_LENGTH = 200


def check_address(url: str, origin: str) -> None:
    if not re.fullmatch(r"https?://[^\s/]+\S*", url):
        raise InputError(f"{origin} should be an address that starts with https://")


def call_webhook(url: str, report: Report, lineage: Lineage) -> None:
    """`text` is what chat services show; the rest is for a program. Without a regression, no call is made."""
    if not (found := list(regressions_in(report.merged.runs))):
        return
    context, sha, branch = report.context, lineage.commit.sha, lineage.event.branch
    lines = [
        f"Kernelwatch: {counted(len(found), 'regression')} in {context.suite} at {sha:.7}",
        *(f"• {clip(one_line(one.name), _NAME_LENGTH)}: {one.description}" for one in found[:_NAMES_IN_TEXT]),
    ]
    # Slack reads <...> as a link or a mention, and its imitators read @channel as one too.
    text = html.escape("\n".join(lines), quote=False).replace("@", "@\u200b")
    payload = {
        "text": f"{text}\n{context.run_url or ''}".rstrip(),
        "suite": context.suite,
        "repository_url": context.repository_url,
        "branch": branch,
        "commit": sha,
        "run_url": context.run_url,
        "regressions": msgspec.to_builtins(found),
        "markdown": report.markdown(mentions=False),
    }
    Retries().run(lambda: request("the webhook", "POST", url, body=payload))
    logger.info("The webhook was told of %s.", counted(len(found), "regression"))
