"""How quickly the charts open in Chromium on loopback, and what an update costs as the history grows.

python -m evaluation.charts [--runs 5000] [--series 500] [--data-js LuxLib.data.js] [--keep FOLDER]
"""

import argparse
import random
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from bench.collector import collect_seldom
from bench.history.files import Folder
from bench.history.source import stream_source
from bench.model import Result, Run, Testbed
from bench.site import SiteOptions, update
from bench.site.build import rebuild
from bench.site.chunks import CHUNK_POINTS, CHUNK_RUNS
from evaluation.simulated_project import commit

_REPEATS = 5
_SHORT_HISTORY = 150
BYTES_LOADED = """performance.getEntriesByType("navigation").concat(performance.getEntriesByType("resource"))
    .reduce((total, entry) => total + entry.decodedBodySize, 0)"""
# Timed within the page, up to the frame that shows the element, so that Playwright's polling is left out.
_UNTIL = """async ([click, selector]) => {
    const start = click ? performance.now() : 0;
    if (click) document.querySelector(click).click();
    while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return (performance.now() - start) / 1000;
}"""


def synthetic_runs(numbers: Iterable[int], series: int) -> Iterator[Run]:
    """Noisy series, each of which steps by 20% every 400 runs."""
    testbed = Testbed(facts={"device": "Simulated CPU"})
    for number in numbers:
        noise = random.Random(number)
        results = []
        for case in range(series):
            value = 1e-5 * (case + 1) * (1 + (number + case) // 400 % 2 / 5) * noise.lognormvariate(0, 0.03)
            name = f"kernel_{case // 10}[n={1024 << case % 10}]"
            results.append(Result(name=name, value=value, low=value * 0.98, high=value * 1.03))
        yield Run(
            id=f"{number:032x}",
            testbed=testbed,
            commit=commit(number),
            measured_at=datetime.fromtimestamp(1.8e9 + number, UTC),
            results=tuple(results),
        )


class _QuietHandler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """The folder's URL. Nothing is compressed, unlike on GitHub Pages."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def launch_chromium(playwright: Playwright) -> Browser:
    """It can reach nothing but loopback."""
    closed = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[closed])


def _visit(page: Page, url: str) -> list[float]:
    page.goto(url, wait_until="commit")
    figures = [page.evaluate(_UNTIL, [None, "#search"]), page.evaluate(BYTES_LOADED) / 1000]
    figures.append(page.evaluate(_UNTIL, ["a.name", ".plot .js-line"]))
    page.evaluate(_UNTIL, ["#tab-overview", "#search"])
    figures.append(page.evaluate(_UNTIL, ["#series tr:last-child a.name", ".plot .js-line"]))
    if page.locator("#whole").count():
        figures.append(page.evaluate(_UNTIL, ["#whole", "main:not(:has(#whole)) .plot .js-line"]))
    return figures


def _row(what: str, target: float | None, figure: float, unit: str) -> None:
    verdict = "" if target is None else "met" if figure <= target else "missed"
    print(f"| {what} | {f'≤ {target:g}{unit}' if target else 'none'} | {figure:.3g}{unit} | {verdict} |")


def in_browser(browser: Browser, folder: Path, title: str) -> None:
    """Medians of visits with an empty cache."""
    visits = []
    with serving(folder) as url:
        for _ in range(_REPEATS):
            with browser.new_context() as context:
                visits.append(_visit(context.new_page(), f"{url}/index.html"))
    first, size, series, another, *whole = map(statistics.median, zip(*visits, strict=True))
    _row(f"{title}: first screen usable", 1, first, " s")
    _row(f"{title}: first screen loads", 500, size, " KB")
    _row(f"{title}: the first chart opens, with the chart library", 1, series, " s")
    _row(f"{title}: another opens", 1, another, " s")
    for seconds in whole:
        _row(f"{title}: its older runs, on request", None, seconds, " s")


def update_seconds(folder: Path, first: int, series: int) -> list[float]:
    """The CPU time of adding each run, one by one, until a chunk has been filled."""
    seconds = []
    for run in synthetic_runs(range(first, first + min(CHUNK_RUNS, CHUNK_POINTS // series + 1)), series):
        start = time.process_time()
        update(Folder(folder), [run], list, SiteOptions())
        seconds.append(time.process_time() - start)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5000)
    parser.add_argument("--series", type=int, default=500)
    parser.add_argument("--data-js", type=Path, action="append", default=[], help="also open this history")
    parser.add_argument("--keep", type=Path, help="keep the long history's site here, and use it next time")
    options = parser.parse_args()
    title = f"{options.runs:,} runs × {options.series} series"
    collect_seldom()

    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        short, long = Path(scratch, "short"), Path(scratch, "long")
        kept = (options.keep or Path(scratch)) / f"{options.runs}x{options.series}"
        for folder, runs in ((short, _SHORT_HISTORY), (kept, options.runs)):
            update(Folder(folder), [], partial(synthetic_runs, range(runs), options.series), SiteOptions())
        shutil.copytree(kept, long)
        browser = launch_chromium(playwright)
        print("| | Target | Measured | |\n|---|---|---|---|")
        in_browser(browser, long, title)
        for source in options.data_js:
            rebuild(Folder(Path(scratch, source.name)), list(stream_source(source)), SiteOptions())
            in_browser(browser, Path(scratch, source.name), source.name)

        few = update_seconds(short, _SHORT_HISTORY, options.series)
        many = update_seconds(long, options.runs, options.series)
        _row(f"{title}: CPU time of an update at its dearest", None, max(many), " s")
        _row(f"{title}: an update's CPU time, against {_SHORT_HISTORY} runs", 1.5, sum(many) / sum(few), "×")


if __name__ == "__main__":
    main()
