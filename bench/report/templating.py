"""The Jinja set-up that our templates and a user's own share."""

import html
from collections.abc import Callable
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from bench.report import changes, quantities, text
from bench.report.explanations import cause_text, culprit_text

FILTERS: dict[str, Callable[..., str]] = {
    "code": lambda value: text.code(text.clip(text.one_line(str(value)), 200)),
    "html": lambda value: html.escape(text.clip(text.one_line(str(value)), 200)),
    "prose": lambda value: text.prose(text.clip(text.one_line(" ".join(str(value).split())), 500)),
    "block": lambda value: text.block(text.clip(text.lines(str(value)), 4000)),
    "cell": text.cell,
    "url": text.link_target,
    "quantity": quantities.format_quantity,
    "change": changes.format_change,
    "sparkline": quantities.sparkline,
    "thousands": "{:,}".format,
}
"""Those for users' text also bound its length, so that no one name or log can fill a comment."""

_OWN_FILTERS: dict[str, Callable[..., str]] = {
    "below": lambda markdown: f"<br><sub>{markdown.strip()}</sub>" if markdown.strip() else "",
    "unbroken": lambda value: FILTERS["prose"](value).replace(" ", "\u00a0"),
    "gist": text.gist,
    "age": quantities.format_age,
    "cause": cause_text,
    "culprit": culprit_text,
}


@cache
def own_template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader("bench.report"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= FILTERS | _OWN_FILTERS
    return environment.get_template(name)
