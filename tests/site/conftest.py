"""A real Chromium. Every page that a test opens must log no error and ask no other host for anything."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from evaluation.simulated_project import project_history
from tests.support.charted_runs import build

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def tab():
    """Shared, because a new one costs more than most of the tests. Gives the page and its complaints."""
    found = []

    def check(request):
        if not request.url.startswith(("file:", "data:", "blob:", "http://127.0.0.1:")):
            found.append(request.url)

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            timezone_id="UTC"
        )
        page.on("request", check)
        page.on("pageerror", lambda error: found.append(error.stack))
        page.on("console", lambda message: message.type == "error" and found.append(message.text))
        yield page, found


@pytest.fixture
def complaints(tab):
    _, found = tab
    found.clear()
    yield found
    assert found == []


@pytest.fixture
def page(tab, complaints):
    page, _ = tab
    page.emulate_media(color_scheme="light")
    page.set_viewport_size({"width": 1200, "height": 800})
    page.mouse.move(0, 0)
    return page


@pytest.fixture
def visit(page, tmp_path):
    """Make a site of some runs, and open it from disk."""

    def open_site(runs, address="", **options):
        page.goto((build(tmp_path, runs, **options) / "index.html").as_uri() + address)

    return open_site


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """The site of the simulated project, deep in a folder."""
    return build(tmp_path_factory.mktemp("pages") / "my repo" / "dev" / "bench", project_history(70))
