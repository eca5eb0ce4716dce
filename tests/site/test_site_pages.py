"""The first screen, the other views and the self-contained report, in the browser."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from bench.history.files import Folder
from bench.history.store import History
from bench.model import Peak, Work
from bench.site import SiteOptions
from bench.site.single import write_report
from evaluation.charts import BYTES_LOADED, serving
from evaluation.simulated_project import commit
from tests.support.charted_runs import REPOSITORY, build, case, run, runs_of, wrong

STENCIL = "#series?suite=Simulated+kernels&testbed=gpu&name=stencil[n=8388608]"


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title))


def test_the_first_screen_lists_regressions_by_size_under_a_sub_path(page, project):
    with serving(project.parents[2]) as url:
        page.goto(f"{url}/my%20repo/dev/bench/")
        expect(page.locator("h1")).to_have_text("2 series have regressed")
        regressions = card(page, "Recent regressions")
        expect(regressions.locator(".name")).to_have_text(["stencil[n=8388608]", "stencil[n=67108864]"])
        expect(regressions.locator(".sha").first).to_have_text(f"{commit(48).sha[:7]}…{commit(49).sha[:7]}")
        assert not page.evaluate("'d3' in window")
        regressions.locator(".name").first.click()
        expect(page.locator(".plot text.step").first).to_contain_text("slower")


def test_search_filters_and_retired_series_are_in_the_address(visit, page):
    names = [case("add 64"), case("add 128"), case("add 64", metric="wall"), case("mul 64")]
    visit([run(0, *names, case("add old")), run(1, *names), run(1, case("add arm"), label="arm")])
    listed = card(page, "All series").locator(".name")
    page.get_by_label("Search").fill("ADD")
    page.get_by_label("Metric").select_option("time")
    expect(listed).to_have_text(["add 64", "add 128", "add arm"])
    page.get_by_label("Show retired").check()
    page.reload()
    expect(listed).to_have_text(["add 64", "add 128", "add arm", "add old"])
    page.get_by_label("Testbed").select_option("arm")
    expect(listed).to_have_text(["add arm"])


@pytest.mark.parametrize(
    ("runs", "address", "text"),
    [
        ([], "", "No runs yet"),
        ([run(0, 1.0)], "", "One commit so far"),
        ([run(0, wrong("k"))], "", "1 case is failing"),
        ([run(0, case("k", workload="a"))], "", "unchecked"),
        (runs_of([1] * 9 + [3]), "", "Large moves in the latest run"),
        ([run(0, 1.0)], "#compare", "Nothing to compare yet"),
        ([run(0, 1.0)], "#roofline", "No roofline"),
        ([run(0, 1.0)], "#series?suite=Benchmark&name=new", "No run of this series is stored"),
    ],
)
def test_each_state_says_what_is_going_on(visit, page, runs, address, text):
    visit(runs, address)
    expect(page.locator("main")).to_contain_text(text)


def test_a_file_that_fails_to_load_is_named(page, tmp_path, complaints):
    next(build(tmp_path, [run(0, 1.0)]).rglob("series-0.js")).unlink()
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.get_by_role("alert")).to_contain_text("series-0.js could not be loaded")
    complaints.remove("Failed to load resource: net::ERR_FILE_NOT_FOUND")


def test_only_a_web_address_becomes_a_link(visit, page):
    visit([run(0, 1.0)], options=SiteOptions("javascript:void(0)"))
    expect(page.locator("span.sha")).to_be_visible()


def test_any_two_commits_are_compared_where_they_can_be(visit, page):
    first = run(0, case("a", 1), case("b", 1, workload="x"), case("c"), case("old", 4))
    last = run(99, case("a", 1.5), case("b", 9, workload="y"), case("d"), case("new", 1, renamed_from="old"))
    visit([first, *runs_of([1] * 98, start=1), last], f"#compare?to={commit(99).sha[:7]}")
    page.get_by_label("From").select_option(commit(0).sha)
    expect(page.locator("tbody tr")).to_have_text(
        [
            "new4.00 s1.00 s÷4.00",
            "a1.00 s1.50 s+50%",
            "b1.00 s9.00 sworkload changed",
            "c1.00 s–not run",
            "d–1.00 snew",
        ]
    )


def test_a_report_is_one_file_with_scaling_and_a_roofline_for_each_device(page, tmp_path):
    def copy(size, speed):
        work = Work(bytes=size * 1e6, flops=size * 1e6)
        return case(f"</script>[n={size}]", size / speed, benchmark="copy", axes={"n": size}, work=work)

    fields = {"commit": None, "peak": Peak(bandwidth=1e9, fp32=1e10)}
    runs = [
        run(number, *(copy(size, speed) for size in (1, 10, 100)), wrong("bad"), device=device, **fields)
        for number, (device, speed) in enumerate([("CPU", 250), ("GPU", 500)])
    ]
    write_report(runs, tmp_path / "report.html")
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]
    page.goto((tmp_path / "report.html").as_uri())

    dots = card(page, "copy: time over n").locator(".plot .colour-0 .dot")
    expect(dots).to_have_count(3)
    for side in "xy":
        small, middle, large = (dot.bounding_box()[side] for dot in dots.all())
        assert middle - small == pytest.approx(large - middle, abs=1)
    card(page, "Roofline of GPU").locator(".plot a").first.focus()
    expect(page.locator(".tip:visible")).to_contain_text("50% of memory peak")
    expect(card(page, "Results")).to_contain_text("25%")
    expect(card(page, "Failing")).to_contain_text("out[3] is 1")


def test_a_report_shows_speed_ups_and_the_best_configuration(page, tmp_path):
    def tiled(size, tile, seconds):
        fields = {"benchmark": "gemm", "workload": str(size), "checked": True, "host_time": 12}
        return case(f"gemm[n={size},tile={tile}]", seconds, axes={"n": size, "tile": tile}, **fields)

    write_report([run(0, tiled(8, 1, 2.5), tiled(8, 2, 2), tiled(64, 1, 8))], tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri() + "#report?measure=speedup")

    expect(card(page, "gemm: speed against the host over n").locator(".plot .dot")).to_have_count(3)
    expect(card(page, "Results").locator("tr", has_text="n=64")).to_contain_text("1.50 ×")
    expect(card(page, "Best configurations").locator("td")).to_have_text(["gemm[n=8]", "tile=2", "2", "+25%"])


@pytest.mark.parametrize(
    ("address", "sign", "scheme", "width"),
    [
        ("#overview?q=stencil", "#sort", "light", 360),
        ("#overview?q=reduce", "tr:has-text('reduce[n=16384]')", "dark", 1200),
        (STENCIL, ".timeline svg", "dark", 360),
        ("#compare?q=stencil", "#from", "light", 360),
        ("#scaling?benchmark=saxpy", ".columns .plot svg", "dark", 1200),
        ("#roofline", "polyline.roof", "light", 360),
    ],
)
def test_each_view_fits_the_screen_and_has_no_serious_accessibility_fault(
    page, project, address, sign, scheme, width
):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((project / "index.html").as_uri() + address)
    page.wait_for_selector(sign)
    faults = Axe().run(page).response["violations"]
    assert [fault for fault in faults if fault["impact"] in ("serious", "critical")] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_theme_can_be_switched_and_is_remembered(visit, page):
    visit([run(0, 1.0)])
    page.click("#theme")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 17, 22)")
    page.evaluate("localStorage.clear()")


def test_the_command_draws_a_history_folder_with_its_commit_links(page, kernelwatch, tmp_path):
    History(Folder(tmp_path / "bench")).add(runs_of([1, 2]))
    build(tmp_path / "bench", [])
    assert kernelwatch("site", "bench", "--out", "charts").returncode == 0
    page.goto((tmp_path / "charts/index.html").as_uri())
    expect(page.locator(".headline .sha")).to_have_attribute("href", f"{REPOSITORY}/commit/{commit(1).sha}")


def test_the_command_names_a_missing_source_and_writes_nothing(kernelwatch, tmp_path):
    done = kernelwatch("site", "data.js", "--out", "charts")
    assert (done.returncode, "data.js" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_real_history_of_1776_series_opens_from_under_500_kb(page, kernelwatch, real_data, tmp_path):
    assert kernelwatch("site", real_data / "datajs/LuxLib.data.js", "--out", ".").returncode == 0
    with serving(tmp_path) as url:
        page.goto(url)
        expect(page.get_by_role("status")).to_have_text("1,776 series")
        assert 100_000 < page.evaluate(BYTES_LOADED) < 500_000
        page.locator(".name").last.click()
        expect(page.locator(".plot .dot")).to_have_count(2)
