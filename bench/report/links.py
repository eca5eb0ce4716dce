"""Addresses within the site. `bench/site/web/route.js` reads what is written here."""

from urllib.parse import quote, urlencode

from bench.model import TIME, Result, Run

PAGE = "kernelwatch.html"
"""Links name this page, not index.html, which may be another tool's."""


def page_url(site_url: str) -> str:
    """The site's first screen, given the URL of the history's folder."""
    return f"{site_url.rstrip('/')}/{PAGE}"


def series_url(site_url: str, run: Run, result: Result) -> str:
    """One series' chart. Every sign that Markdown could act on is percent-encoded."""
    query = {
        "suite": run.suite,
        "testbed": run.testbed.label,
        "name": result.name,
        "metric": "" if result.metric == TIME else result.metric,
    }
    given = {key: value for key, value in query.items() if value}
    return f"{page_url(site_url)}#series?{urlencode(given, quote_via=quote)}"
