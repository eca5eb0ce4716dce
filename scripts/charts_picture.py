"""Makes the manual's picture of a chart, from a simulated history: python -m scripts.charts_picture"""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from bench.history.files import Folder
from bench.site import SiteOptions
from bench.site.build import rebuild
from evaluation.charts import launch_chromium
from evaluation.simulated_project import project_history

PICTURE = Path(__file__).resolve().parents[1] / "docs/images/charts.png"
SERIES = "#series?suite=Simulated+kernels&testbed=gpu&name=stencil[n=8388608]"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        rebuild(Folder(Path(folder)), project_history(), SiteOptions("https://github.com/OWNER/kernels"))
        page = launch_chromium(playwright).new_page(viewport={"width": 1200, "height": 894})
        page.goto(Path(folder, "index.html").as_uri() + SERIES)
        page.wait_for_selector(".plot .annotation-text", timeout=120_000)
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
