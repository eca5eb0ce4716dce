"""Real browsers behind one small interface: Chromium by Playwright, Firefox and WebKit by WebDriver."""

import csv
import os
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import sync_playwright
from selenium import webdriver
from selenium.webdriver.common.keys import Keys

from evaluation.charts import launch_chromium

PATIENCE = 60
_WATCH = """
window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
window.opened = [];
window.moves = [];
for (const name of ["pushState", "replaceState"]) {
  const real = history[name].bind(history);
  history[name] = (...given) => (moves.push(Date.now()), real(...given));
}
window.open = (url) => opened.push(url);
URL.createObjectURL = (blob) => void blob.text().then((text) => (window.saved = text));
"""
_WITHIN_WEBKITS_LIMIT = """
return navigator.vendor !== "Apple Computer, Inc."
  || moves.filter((at) => at > Date.now() - 10_500).length < 60
"""
"""It throws at the 100th change of the address in ten seconds."""
_DRAWN = "return document.querySelector('main h1') && !document.querySelector('[aria-busy], .waiting')"
_CENTRE = """
const element = document.querySelectorAll(arguments[0])[arguments[1]];
element.scrollIntoView({ block: "nearest" });
const box = element.getBoundingClientRect();
return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
"""


class Tab:
    """A subclass gives `load`, `script`, `press`, `move` and `drag`; a click is a drag that goes nowhere."""

    def open(self, url):
        self.load(url)
        self.script(_WATCH)
        self.until(_DRAWN)

    def go(self, address):
        """Without loading the page again, which costs more than most tests."""
        self.until(_WITHIN_WEBKITS_LIMIT)
        self.script("history.pushState(null, '', arguments[0])", address)
        self.redrawn(lambda: self.script("dispatchEvent(new Event('hashchange'))"))

    def redrawn(self, action):
        self.script("document.querySelector('main h1').stale = true")
        action()
        self.until(f"{_DRAWN} && !document.querySelector('main h1').stale")

    def until(self, script, *arguments):
        deadline = time.monotonic() + PATIENCE
        while not self.script(script, *arguments):
            assert time.monotonic() < deadline, (script, self.script("return window.faults"), self.text())
            time.sleep(0.02)

    def texts(self, selector):
        script = (
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText ?? e.textContent)"
        )
        return [" ".join(text.split()) for text in self.script(script, selector)]

    def text(self, selector="main"):
        return " ".join(self.texts(selector))

    def centre(self, selector, index=0):
        return self.script(_CENTRE, selector, index)

    def click(self, selector, index=0):
        self.drag(self.centre(selector, index))

    def follow(self, selector, index=0):
        self.redrawn(lambda: self.click(selector, index))

    def set(self, control, value):
        script = """const control = document.getElementById(arguments[0]);
            control.value = arguments[1];
            for (const kind of ["input", "change"]) control.dispatchEvent(new Event(kind));"""
        self.script(script, control, value)

    def tip_after(self, *keys):
        self.script("document.querySelector('.plot').focus()")
        for key in keys:
            self.press(key)
        return self.text(".tip:not([hidden])")

    def traces(self, name):
        """The heights of the first chart's traces of this name; None is a break."""
        script = "return document.querySelector('.canvas').data.filter((t) => t.name === arguments[0])"
        return self.script(f"{script}.map((trace) => trace.y)", name)

    def csv(self):
        self.script(
            """window.saved = null;
            const { click } = HTMLElement.prototype;
            HTMLAnchorElement.prototype.click = () => {};
            document.getElementById("csv").click();
            HTMLAnchorElement.prototype.click = click;"""
        )
        self.until("return window.saved")
        return list(csv.DictReader(self.script("return window.saved").splitlines()))

    @property
    def address(self):
        return self.script("return location.hash")


class PlaywrightTab(Tab):
    def __init__(self, page):
        self.page = page

    def load(self, url):
        self.page.goto("about:blank")
        self.page.goto(url)

    def script(self, body, *arguments):
        return self.page.evaluate(f"(given) => (function () {{ {body} }})(...given)", list(arguments))

    def press(self, key):
        self.page.keyboard.press(key)

    def move(self, place):
        self.page.mouse.move(*place)

    def drag(self, start, end=None):
        self.move(start)
        self.page.mouse.down()
        if end:
            self.page.mouse.move(*end, steps=2)
        self.page.mouse.up()


class WebDriverTab(Tab):
    def __init__(self, driver):
        self.driver = driver
        driver.set_window_size(1200, 900)

    def load(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)

    def script(self, body, *arguments):
        return self.driver.execute_script(body, *arguments)

    def press(self, key):
        named = getattr(Keys, key.upper().replace("ARROW", "ARROW_"), key)
        webdriver.ActionChains(self.driver).send_keys(named).perform()

    def move(self, place):
        actions = webdriver.ActionChains(self.driver, duration=0).w3c_actions
        actions.pointer_action.move_to_location(*place)
        actions.perform()

    def drag(self, start, end=None):
        actions = webdriver.ActionChains(self.driver, duration=0).w3c_actions
        actions.pointer_action.move_to_location(*start).pointer_down()
        if end:
            actions.pointer_action.move_to_location(*end)
        actions.pointer_action.pointer_up()
        actions.perform()


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield PlaywrightTab(launch_chromium(playwright).new_page(viewport={"width": 1200, "height": 800}))


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox-esr", "firefox")
    options.add_argument("-headless")
    # No name resolves, so the browser reaches nothing but the test's own server.
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    with webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver"))) as driver:
        yield WebDriverTab(driver)


@contextmanager
def webkit():
    """WebKitGTK has no headless mode, so it gets a virtual screen."""
    program = _program("WebKitWebDriver")
    command = [_program("Xvfb"), "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp"]
    with ExitStack() as stack:
        screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(screen.terminate)
        display = {"DISPLAY": f":{screen.stdout.readline().strip()}", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = webdriver.WebKitGTKService(program, env=os.environ | display)
        yield WebDriverTab(stack.enter_context(webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)))
