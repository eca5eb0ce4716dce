"""What needs a site of its own, or tools that only Chromium's driver has. Pages are opened from disk."""

from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from bench.history.files import Folder
from bench.history.store import History
from bench.model import Better, Comparison, Finding, FindingKind, Forecast, Method, Peak, Verdict, Work
from bench.site import SiteOptions, chunks
from bench.site.report import write_report
from evaluation.charts import BYTES_LOADED, serving
from evaluation.simulated_project import commit, project_history
from tests.support import browsers
from tests.support.charted_runs import REPOSITORY, build, case, paired, run, runs_of, wrong

K = "#series?suite=Benchmark&name=k"
SLOWER_ON_A_GPU = Forecast(name="k", gpu="h100", verdict=Verdict.SLOWER, ratio=4)


@pytest.fixture(scope="module")
def shared_tab():
    with browsers.chromium() as tab:
        yield tab


@pytest.fixture
def tab(shared_tab):
    shared_tab.page.set_viewport_size({"width": 1200, "height": 800})
    shared_tab.page.emulate_media(color_scheme="light")
    yield shared_tab
    assert shared_tab.script("return window.faults?.splice(0) ?? []") == []


@pytest.fixture
def visit(tab, tmp_path):
    def open_site(runs, address="", **options):
        tab.open((build(tmp_path, runs, **options) / "index.html").as_uri() + address)

    return open_site


@pytest.fixture
def report(tab, tmp_path):
    def open_report(runs, address=""):
        write_report(runs, tmp_path / "report.html")
        tab.open((tmp_path / "report.html").as_uri() + address)
        return tmp_path / "report.html"

    return open_report


@pytest.mark.parametrize(
    ("runs", "address", "text"),
    [
        ([], "", "No runs yet"),
        ([run(0, 1.0)], "", "One commit so far"),
        ([*runs_of([1] * 8), run(8, 1.0, driver="2")], "", "Too few commits since the machine"),
        ([run(0, case("k", workload="a"))], "", "unchecked"),
        ([run(0, case("k", 3, limit=2.0))], "", "3.00 s; the limit is 2.00 s"),
        (
            [run(0, forecasts=(SLOWER_ON_A_GPU,))],
            "",
            "1 case is forecast to be slower on a GPU No regression",
        ),
        ([paired(1, 2.0, 2, "slower", accepted=True)], "", "Not counted: accepted"),
        ([run(0, 1.0)], "#compare", "measured at one commit only"),
        ([run(0, 1.0)], "#series?suite=Benchmark&name=new", "No run of this series is stored"),
    ],
)
def test_each_state_says_what_is_going_on(visit, tab, runs, address, text):
    visit(runs, address)
    assert text in tab.text()


def test_a_file_that_fails_to_load_is_named(tab, tmp_path):
    next(build(tmp_path, [run(0, 1.0)]).rglob("series-0.js")).unlink()
    tab.open((tmp_path / "index.html").as_uri())
    assert "series-0.js could not be loaded" in tab.text("[role=alert]")


def test_only_a_web_address_becomes_a_link(visit, tab):
    visit([run(0, 1.0)], options=SiteOptions("javascript:void(0)"))
    assert (len(tab.texts("span.sha")), tab.texts("a.sha")) == (1, [])


def test_search_filters_and_retired_series_are_in_the_address(visit, tab):
    names = [case("add 64"), case("add 128"), case("add 64", metric="wall"), case("mul 64")]
    visit([run(0, *names, case("add old")), run(1, *names), run(1, case("add arm"), label="arm")])
    tab.set("search", "ADD")
    tab.set("metric", "time")
    assert tab.texts("#series .name") == ["add 64", "add 128", "add arm"]
    tab.follow("#retired")
    tab.open(tab.page.url)
    assert tab.texts("#series .name") == ["add 64", "add 128", "add arm", "add old"]
    tab.page.reload()
    with tab.page.expect_download() as download:
        tab.page.click("#csv")
    assert len(Path(download.value.path()).read_text().splitlines()) == 5


def test_a_limit_is_told_everywhere_and_fails_unless_it_is_muted(visit, report, tab):
    results = [case("big", 3, limit=2.0), case("quiet", 3, limit=2.0, muted=True)]
    visit([run(0, *results)])
    assert (tab.text("h1"), tab.texts("#failing .name")) == ("1 case is failing", ["big"])
    assert tab.text("#series").count("past its limit of 2.00 s") == 2
    assert [row["broken_limit"] for row in tab.csv()] == ["2", "2"]
    tab.go("#series?name=quiet")
    assert "past its limit of 2.00 s" in tab.text(".title")
    report([run(0, *results)])
    assert tab.texts("#failing .name") == ["big"]
    assert tab.text("#results").count("past its limit of 2.00 s") == 2


@pytest.mark.parametrize(
    ("result", "fields", "word"),
    [
        (case("k", muted=True), {}, "muted"),
        (case("k"), {"accepted": True}, "accepted"),
        (case("k", accepted_at=commit(1).sha[:7]), {}, "accepted"),
    ],
)
def test_a_report_raises_no_alarm_over_an_excused_regression(report, tab, result, fields, word):
    report([paired(1, result, 2, "slower", **fields)])
    assert (tab.texts("#results .tag.plain"), tab.text("#results td:first-child")) == (
        ["2.00× slower"],
        f"k {word}",
    )


def test_worst_first_begins_with_a_failure_and_an_older_value_says_so(visit, tab):
    def others(value):
        return case("a", value), case("b", value**2, better=Better.UNKNOWN)

    first = run(0, *others(1), case("z"), case("z", metric="wall"))
    visit([first, run(1, *others(2), wrong("z"))], "#overview?sort=worst")
    assert tab.texts("#series .name") == ["z", "a", "b", "z"]
    assert ["last run" in row for row in tab.texts("#series tbody tr")] == [False, False, False, True]


def test_a_testbed_without_a_name_goes_along_to_compare(visit, tab):
    visit([*runs_of([1, 2], device=None), run(1, 1.0, label="arm")])
    tab.set("testbed", "unlabelled")
    tab.follow("#tab-compare")
    assert "2.00× slower" in tab.text("#comparison")


def test_compare_prefers_a_paired_verdict_to_the_runners_noise(visit, tab):
    visit([run(0, 2.0), paired(1, 1.0, 1.05, "slower"), run(1, 1.0, late=600)], "#compare?only=worse")
    assert tab.texts("tbody tr") == ["k 2.00 s 1.00 s 5.0% slower paired"]
    assert [(row["ratio"], row["note"]) for row in tab.csv()] == [("1.05", "paired")]


def test_a_chart_follows_a_rule_that_turns_its_direction(visit, tab, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_RUNS", 8)
    before = [*runs_of([1] * 4), paired(4, 2.0, 2, "slower"), *runs_of([2] * 70, start=5)]
    visit([*before, run(75, case("k", 2, better=Better.HIGHER))], K)
    assert "slower" not in tab.text()
    tab.follow("#show-paired")
    assert tab.traces("dots") == [[0.5]]


def test_a_forecast_that_was_taken_back_is_listed_once(visit, tab):
    revert = SLOWER_ON_A_GPU.replace(verdict=Verdict.FASTER, ratio=0.25)
    visit([run(0, 1.0, forecasts=(SLOWER_ON_A_GPU,)), run(1, 1.0, forecasts=(revert,))])
    assert tab.texts("#forecasts .tag") == ["was about 4.0× slower"]


def test_a_drift_blames_no_commit(visit, tab):
    visit(runs_of([1.002**number * (1 + number % 2 / 50) for number in range(40)]))
    assert "no single commit" in tab.text()
    tab.go("#series?name=k")
    assert "gradual drift" in tab.text("#events")
    assert "Simulated commit" not in tab.text("#events")


def test_awkward_series_can_be_drawn(visit, tab):
    stories = {
        "outlier": [1.0] * 10 + [900.0] + [1.0] * 10,
        "one": [1.0],
        "zeros": [0.0, 0.0],
        "signs": [-1.0, 1.0],
        "extremes": [1e300, 1e-300],
        "units": [case("k", 1, unit="B"), case("k", 2)],
    }
    stepped = [paired(number, 1 + number // 6, 1.0, "same", suite="runner") for number in range(12)]
    visit([*stepped, *(one for suite, values in stories.items() for one in runs_of(values, suite=suite))])
    for suite in stories:
        tab.go(f"#series?suite={suite}&name=k&log=1")
        assert "Simulated commit" in tab.tip_after("+", "-", "End")
    assert "Not drawn: 1 run in another unit" in tab.text()

    tab.go("#series?suite=outlier&name=k")
    assert len(tab.traces("outliers")[0]) == 1
    tab.follow("#outliers")
    tab.follow("#log")
    assert (tab.traces("outliers"), tab.texts(".ytick")) == ([[]], ["1 s", "10 s", "100 s", "1,000 s"])
    assert tab.script("return document.activeElement.id") == "log"

    tab.go("#series?suite=runner&name=k")
    assert "not seen when paired" in tab.text("#events")
    tab.go("#series?suite=one&testbed=fork&name=k")
    assert tab.text(".caution") == "one · fork has no run of this series. This is one."


def test_a_long_history_opens_at_its_end_and_loads_the_rest_when_asked(visit, tab, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_RUNS", 8)
    visit([run(0, 1.0, case("gone", 7)), *runs_of([1] * 11 + [2] * 80 + [1] * 68, start=1)], K)
    assert "Simulated commit 32" in tab.tip_after("Home")
    tab.follow("#whole")
    assert "Simulated commit 0" in tab.tip_after("Home")
    assert tab.texts("#events .tag") == ["▼ 2.00× faster", "was 2.00× slower"]
    tab.go("#series?suite=Benchmark&name=gone")
    assert tab.text(".latest") == "7.00 s"


def test_max_items_limits_the_chart(visit, tab):
    visit(runs_of([1.0] * 9), K, options=SiteOptions(max_items=4))
    assert tab.traces("dots") == [[1] * 4]


def test_a_paired_report_has_the_base_and_the_interval_and_fits_a_phone(report, tab):
    removed = Comparison(name="old", method=Method.PAIRED, verdict=Verdict.REMOVED)
    measured = paired(1, 1.25e-3, 1.25, "slower")
    measured = measured.replace(
        comparisons=(measured.comparisons[0].replace(base_value=1e-3), removed),
        forecasts=(Forecast(name="k", gpu="h100", verdict=Verdict.FASTER, ratio=0.5, low=0.4, high=0.625),),
        findings=(Finding(name="k", kind=FindingKind.RACE, file="k.cl", line=9, message="two writes"),),
    )
    tab.page.set_viewport_size({"width": 320, "height": 700})
    path = report([measured])
    assert f"against base {commit(0).sha[:7]}" in tab.text(".title")
    assert tab.texts("#results tbody tr") == ["k 1.00 ms 1.25 ms ▲ 25% slower 24% to 26%", "old – – removed"]
    assert tab.texts("#forecasts tbody tr") == ["k H100 about 2.0× faster 1.6× to 2.5×"]
    assert "k.cl:9 two writes" in tab.text("#findings")
    assert tab.script("return document.documentElement.scrollWidth") <= 320
    assert path.stat().st_size < 500_000, "a report that draws nothing needs no chart library"


def test_a_report_is_one_file_with_scaling_speed_ups_and_a_roofline_for_each_device(report, tab):
    def tiled(size, tile, seconds):
        fields = {"benchmark": "gemm", "workload": str(size), "checked": True, "host_time": 12}
        work, axes = Work(bytes=size * 1e8, flops=size * 1e8), {"n": size, "tile": tile}
        return case(f"</script>[n={size},tile={tile}]", seconds, axes=axes, work=work, **fields)

    results = [tiled(8, 1, 2.5), tiled(8, 2, 2), tiled(64, 1, 8), wrong("bad")]
    fields = {"commit": None, "peak": Peak(bandwidth=1e9, fp32=1e10)}
    path = report([run(0, *results, device=d, **fields) for d in ("A", "B")], "#report?measure=speedup")
    assert list(path.parent.iterdir()) == [path]
    assert {"Roofline: A", "Roofline: B", "gemm: speed against the host over n"} < set(tab.texts("h2"))
    assert "32% of memory peak" in tab.tip_after("ArrowRight")
    assert "1.50× faster" in tab.text("#results")
    assert tab.texts("#tunings tbody tr")[0] == "gemm[n=8] A tile=2 2 25% slower"
    assert "out[3] is 1" in tab.text("#failing")


def test_each_view_fits_the_screen_and_has_no_serious_accessibility_fault(visit, tab):
    visit(project_history(24))
    for address, scheme, width in [
        ("#overview?q=stencil", "light", 360),
        ("#overview?q=reduce", "dark", 1200),
        ("#series?suite=Simulated+kernels&testbed=gpu&name=stencil[n=8388608]", "dark", 360),
        ("#compare?q=stencil", "light", 360),
        ("#scaling?benchmark=saxpy", "dark", 1200),
        ("#roofline?q=saxpy", "light", 360),
    ]:
        tab.page.emulate_media(color_scheme=scheme)
        tab.page.set_viewport_size({"width": width, "height": 800})
        tab.go(address)
        faults = Axe().run(tab.page).response["violations"]
        assert [fault for fault in faults if fault["impact"] in ("serious", "critical")] == []
        assert tab.script("return document.documentElement.scrollWidth") <= width


def test_the_theme_can_be_switched_and_is_remembered(visit, tab):
    visit([run(0, 1.0)])
    tab.follow("#theme")
    tab.open(tab.page.url)
    assert tab.script("return getComputedStyle(document.body).backgroundColor") == "rgb(14, 17, 22)"
    tab.script("localStorage.clear()")


def test_the_command_draws_a_history_folder_with_its_links_and_rules(tab, kernelwatch, tmp_path):
    History(Folder(tmp_path / "bench")).add(runs_of([1, 2]))
    build(tmp_path / "bench", [])
    (tmp_path / "kernelwatch.yml").write_text("rules: [{match: k, alert: false}]")
    assert kernelwatch("site", "bench", "--out", "charts").returncode == 0
    tab.open((tmp_path / "charts/index.html").as_uri())
    assert tab.page.get_attribute(".headline .sha", "href") == f"{REPOSITORY}/commit/{commit(1).sha}"
    assert "muted" in tab.text("#series")


def test_the_command_names_a_missing_source_and_writes_nothing(kernelwatch, tmp_path):
    done = kernelwatch("site", "data.js", "--out", "charts")
    assert (done.returncode, "data.js" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_real_history_of_1776_series_opens_from_under_500_kb(tab, kernelwatch, real_data, tmp_path):
    assert kernelwatch("site", real_data / "datajs/LuxLib.data.js", "--out", ".").returncode == 0
    with serving(tmp_path) as url:
        tab.open(url)
        assert tab.text("[role=status]") == "1,776 series"
        assert 100_000 < tab.page.evaluate(BYTES_LOADED) < 500_000
        tab.go("#compare")
        assert tab.text("[role=status]").endswith("of 1,776 series")
