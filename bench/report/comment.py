"""The comment and the job summary, in our layout or the user's own, within GitHub's limits."""

from bisect import bisect_right
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any

from bench.document import to_document
from bench.report.context import Context
from bench.report.layout import Layout
from bench.report.links import page_url
from bench.report.merge import Merged
from bench.report.outcome import Outcome
from bench.report.templating import own_template
from bench.report.user_template import user_template_output

__all__ = ["COMMENT_LIMIT", "SUMMARY_LIMIT", "Context", "render"]

COMMENT_LIMIT = 65_536 - 256
"""GitHub counts characters; bytes are never fewer. The rest is for the comment's hidden marker."""
SUMMARY_LIMIT = 2**20 - 256


def render(
    merged: Merged,
    context: Context,
    *,
    limit: int = COMMENT_LIMIT,
    template: Path | None = None,
    full: bool = False,
) -> str:
    """Markdown of at most `limit` bytes: what changed, and in a `full` report every result too.

    A fault in the user's `template` is an InputError.
    """
    if template:
        return _render_users(template, merged, context, limit)
    layout = Layout(merged, context, full=full)
    sizes = accumulate(_size(layout.line(index)) for index in range(layout.size))
    most = sum(1 for _ in takewhile(lambda size: size <= limit, sizes))
    if _size(whole := layout.render(most, tight=False)) <= limit:
        return whole
    fitting = bisect_right(range(most + 1), limit, key=lambda count: _size(layout.render(count)))
    return layout.render(max(fitting - 1, 0))


def _size(markdown: str) -> int:
    return len(markdown.encode())


def _render_users(template: Path, merged: Merged, context: Context, limit: int) -> str:
    parts: Any = own_template("phrases.md.jinja").module
    values = to_document(merged.runs) | {
        "verdict": Outcome.of(merged).verdict,
        "missing": [str(leg) for leg in merged.missing],
        "notes": list(context.notes),
        "charts_url": page_url(context.site_url) if context.site_url else "",
        "run_url": context.run_url or "",
    }
    # Whatever the template leaves out, an incomplete matrix must not read as a pass.
    output: bytes = parts.missing(merged.missing).encode()
    output += user_template_output(template, values, limit)
    if len(output) <= limit:
        return output.decode()
    notice: str = parts.cut_short(context.run_url)
    kept = output[: limit - _size(notice)].decode(errors="ignore")
    return (kept.rpartition("\n")[0] or kept) + notice
