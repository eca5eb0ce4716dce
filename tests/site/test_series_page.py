"""One series in the browser."""

import csv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bench.report.links import series_url
from bench.site import SiteOptions
from evaluation.simulated_project import commit
from tests.support.charted_runs import REPOSITORY, build, case, paired, run, runs_of, wrong

K = "#series?suite=Benchmark&name=k"


def tip_at(page, *keys):
    page.locator("#timeline svg").wait_for()
    for key in keys:
        page.press("#timeline", key)
    return page.locator(".tip")


def test_steps_failures_and_changes_of_setup_are_marked_and_listed(visit, page):
    before = runs_of(
        [case("k", 1e-3 if n < 32 else 2e-3 if n < 64 else 1e-3, workload="a") for n in range(140)]
    )
    visit([*before, run(140, wrong("k")), run(141, case("k", 1e-3, workload="b"), driver="2")], K)
    expect(page.locator(".plot text.step")).to_have_text(["2.00× slower", "2.00× faster"])
    expect(page.locator(".plot .failure")).to_have_count(1)
    for text in ("driver 1 → 2", "Workload changed", "out[3] is 1, expected 2"):
        expect(page.locator("table")).to_contain_text(text)
    expect(
        page.locator(f'a[href="{REPOSITORY}/compare/{commit(31).sha}...{commit(32).sha}"]')
    ).to_be_visible()


def test_hover_names_the_commit_and_a_click_or_enter_opens_it(visit, page):
    visit([run(0, 1e-3), run(1, 2e-3), run(1, 4e-3, late=1), run(2, 1e-3)], K)
    page.evaluate("() => { window.opened = []; window.open = (url) => opened.push(url); }")
    tip = tip_at(page)
    page.hover("#timeline")
    for text in ("3.00 ms", "2 runs", commit(1).sha[:7], "Simulated commit 1", "6 Jan 2026", "Test CPU"):
        expect(tip).to_contain_text(text)
    page.click("#timeline")
    tip_at(page, "ArrowRight", "Enter")
    assert page.evaluate("opened") == [f"{REPOSITORY}/commit/{commit(n).sha}" for n in (1, 2)]


def test_a_zoom_is_in_the_address(visit, page):
    visit(runs_of([1.0] * 40), K)
    dots = page.locator(".plot .dot")
    expect(dots).to_have_count(40)
    for place, action in ((10, page.mouse.down), (19, page.mouse.up)):
        box = dots.nth(place).bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"])
        action()
    page.reload()
    expect(dots).to_have_count(10)
    assert page.url.endswith(f"from={commit(10).sha}&to={commit(19).sha}")
    page.click("#zoom-reset")
    expect(dots).to_have_count(40)


def test_an_outlier_is_set_aside_until_asked_for(visit, page):
    visit(runs_of([1.0] * 10 + [900.0] + [1.0] * 10), K)
    ticks = page.locator(".grid .tick")
    expect(page.locator(".plot .stray")).to_have_count(1)
    expect(ticks.last).to_have_text("1.04 s")
    page.check("#outliers")
    expect(page.locator(".plot .stray")).to_have_count(0)
    page.check("#log")
    expect(ticks).to_have_text(["1 s", "10 s", "100 s", "1,000 s"])
    expect(page.locator("#log")).to_be_focused()


def test_paired_ratios_chain_across_runners_with_growing_uncertainty(visit, page):
    runners = [("A", 1.0, 1.1), ("B", 7.0, 1.0), ("A", 1.0, 1.0), ("C", 3.0, 1.1)]
    visit([paired(n, value, ratio, "unclear", device=d) for n, (d, value, ratio) in enumerate(runners)], K)
    page.click("#show-paired")
    expect(page.locator(".legend")).to_contain_text("chained ratio")
    expect(tip_at(page, "Home")).to_contain_text("+10% in all +8.9% to +11%")
    expect(tip_at(page, "End")).to_contain_text("+21% in all +19% to +23%")


def test_a_paired_verdict_is_marked_and_a_step_that_the_pair_did_not_see_is_not_called_slower(visit, page):
    steady = [paired(number, 1 + number // 6, 1.0, "same") for number in range(12)]
    visit([*steady, paired(12, 2.0, 1.03, "slower")], K)
    expect(page.locator(".plot text.step")).to_have_text(["2.00×", "3.0% slower"])
    expect(page.locator("table")).to_contain_text("not seen when paired")


def test_testbeds_can_be_overlaid(visit, page):
    visit(runs_of([1, 1]) + runs_of([5, 5], label="arm", device="Graviton"), K)
    page.get_by_label("Benchmark · arm").check()
    expect(page.locator(".plot .line")).to_have_count(2)
    expect(tip_at(page, "End")).to_contain_text("5.00 s")


def test_a_history_of_means_goes_on_in_means_under_its_new_name(visit, page):
    imported = runs_of([case("k", 2, statistic="mean")] * 2, device=None)
    visit([*imported, run(2, case("new", 1, mean=2, renamed_from="k"))], K)
    expect(page.locator("h1")).to_have_text("new")
    expect(page.locator(".plot .dot")).to_have_count(3)
    expect(tip_at(page, "End")).to_contain_text("2.00 s")


def test_max_items_limits_the_chart(visit, page):
    visit(runs_of([1.0] * 9), K, options=SiteOptions(max_items=4))
    expect(page.locator(".plot .dot")).to_have_count(4)


def test_a_long_history_opens_at_its_end_and_loads_the_rest_when_asked(visit, page):
    visit([run(0, 1.0, case("gone", 7)), *runs_of([1.0] * 600, start=1)], K)
    expect(tip_at(page, "Home")).to_contain_text("Simulated commit 128")
    page.get_by_text("Load 128 older runs").click()
    expect(page.locator("#whole")).to_have_count(0)
    expect(tip_at(page, "Home")).to_contain_text("Simulated commit 0")
    page.goto(page.url.split("#")[0] + "#series?suite=Benchmark&name=gone")
    expect(page.locator(".latest")).to_have_text("7.00 s")


@pytest.mark.parametrize("results", [[1.0], [0.0, 0.0], [-1.0, 1.0], [wrong("k")]], ids=str)
def test_the_least_of_histories_can_be_drawn_on_a_log_scale(visit, page, results):
    visit(runs_of(results), f"{K}&log=1")
    expect(tip_at(page, "+", "-", "End")).to_contain_text("Simulated commit")


def test_a_comments_link_opens_its_series_and_awkward_text_stays_text(page, tmp_path):
    name = "=vec<int> <img src=x> </script> & 100%+ (é𝛼)#1"
    many = [case(f"other {number}") for number in range(200)]
    head = commit(0, '<b>Fix</b>, "it"')
    one = run(0, case(name, 2.5, metric="a&b"), *many, suite="<i>S</i>", label="x y+z", commit=head)
    page.goto(series_url(build(tmp_path, [one]).as_uri(), one, one.results[0]))
    expect(page.locator("h1")).to_have_text(name)
    expect(tip_at(page, "End")).to_contain_text(head.subject)
    expect(page.locator("main :is(img, b, i)")).to_have_count(0)
    with page.expect_download() as download:
        page.click("#csv")
    (row,) = csv.DictReader(Path(download.value.path()).read_text(encoding="utf-8").splitlines())
    assert (row["name"], row["subject"], row["value"], row["commit"]) == (
        f"'{name}",
        head.subject,
        "2.5",
        head.sha,
    )
