"""A report as a reader sees it."""

from collections import Counter
from html.parser import HTMLParser

import cmarkgfm

from bench.report.comment import COMMENT_LIMIT, Context, render
from bench.report.merge import merge
from tests.support.sample_runs import NOW


class Page(HTMLParser):
    """Markdown as GitHub's parser reads it."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.open, self.pieces, self.links, self.rows = Counter(), [], [], [], []
        self.feed(
            cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE)
        )

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.links += [value for name, value in attributes if name == "href"]
        if tag == "br":
            self.handle_data(" ")
            return
        self.open.append("folded" if tag == "details" and not attributes else tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        assert self.open.pop() in (tag, "folded")

    def handle_data(self, text):
        self.pieces.append((text, set(self.open)))
        if {"td", "th"} & set(self.open):
            self.rows[-1][-1] += text.replace("\xa0", " ")

    def text(self, within=None, outside=()):
        return "".join(
            text for text, tags in self.pieces if (not within or within in tags) and not tags & set(outside)
        )


def comment(*runs, expected=(), limit=COMMENT_LIMIT, template=None, full=False, **context):
    return render(
        merge(runs, expected), Context(now=NOW, **context), limit=limit, template=template, full=full
    )
