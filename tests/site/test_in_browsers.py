"""The site as maintainers use it, in Chromium, Firefox and WebKit.

One history serves them all. It is written job by job, and has a suite for each story.
"""

import re
from urllib.parse import parse_qs

import pytest

from bench.model import Cause, Culprit, Forecast, Peak, Result, Status, Verdict, Work
from bench.report.changes import describe_change, describe_interval
from bench.report.links import series_url
from bench.site import chunks
from evaluation.charts import serving
from evaluation.simulated_project import commit
from tests.support import browsers
from tests.support.charted_runs import REPOSITORY, case, paired, publish, run, runs_of, wrong

AWKWARD = "=vec<int> <img src=x> </script> & 100%+ (é𝛼)#1"
PEAK = Peak(bandwidth=1e9, fp32=1e10)
LAST = 17


def sha(number):
    return commit(number).sha


def short(number):
    return sha(number)[:7]


def kernel(benchmark, size, seconds, **work):
    return case(f"{benchmark}[n={size}]", seconds, benchmark=benchmark, axes={"n": size}, work=Work(**work))


def forecast(conflicts, **fields):
    fields = {"verdict": Verdict.SAME} | fields
    return (Forecast(name="k", gpu="h100", counters={"bank_conflicts": conflicts, "barriers": 0}, **fields),)


def stories():
    steady = [1e-3, 1.01e-3] * 6
    yield from runs_of(steady + [2e-3] * 3, suite="driver")
    yield from runs_of([3e-3] * 3, start=15, suite="driver", driver="2")
    yield from runs_of([*steady, 3e-3], start=5, suite="pushed")
    yield from runs_of(steady + [2e-3] * 5 + [1e-3], suite="reverted")
    counts = [case("k", count, metric="allocations", unit="allocs") for count in (0, 0, 3)]
    yield from (run(n, 0.5 + n / 100, count, suite="zero") for n, count in enumerate(counts, 15))

    yield from (run(16, value, late=late, suite="repeats") for late, value in enumerate([1.4, 1.45, 5.33]))
    yield from runs_of([case("k", 2, statistic="mean")] * 2, start=14, suite="means", device=None)
    yield run(16, case("new", 1, mean=2.1, renamed_from="k"), suite="means")

    skipped = Result(name="half", status=Status.SKIPPED, message="the device has no fp16")
    for number, branch in ((15, "main"), (16, "release"), (17, "main")):
        axpy = [kernel("axpy", n, n * number * 1e-4, bytes=n * 1e6, flops=n * 1e6) for n in (1, 10)]
        fields = {"suite": "kernels", "branch": branch, "peak": PEAK}
        yield run(number, *axpy, kernel("copy", 1, 4e-3, bytes=1e6), skipped, label="gpu", **fields)
        yield run(number, case("plain"), label="arm", **fields)

    for number, (device, ratio) in enumerate([("A", 1.1), ("B", 1.0), ("A", 1.0), ("C", 1.1)], 14):
        yield paired(number, float(number), ratio, "unclear", device=device, suite="chained")

    cause = Cause(kind="banks", file="t.cl", line=14, base=1, head=32, message="has bank conflicts")
    culprit = Culprit(name="k", commit="ab" * 20, subject="Unroll", ratio=1.5, pull_request=214)
    yield run(15, 1.0, suite="explained", forecasts=forecast(0))
    slower = forecast(1_234_567, verdict=Verdict.SLOWER, ratio=4.21, low=3.1, high=5.6, causes=(cause,))
    yield run(16, 1.0, suite="explained", forecasts=slower)
    yield paired(17, 1.5, 1.5, "slower", suite="explained", culprits=(culprit,))

    wide = [case(f"case {number}") for number in range(120)]
    yield run(16, case("a", 1), case("b", 1, workload="x"), case("c"), case("d", 4), *wide, suite="wide")
    yield run(17, case("a", 1.5), case("b", 9, workload="y"), case("d", 1), case("e"), *wide, suite="wide")
    yield run(17, wrong("k"), suite="broken")
    yield awkward_run()


def awkward_run():
    result = case(AWKWARD, 2.5, metric="a&b", unit="<b>u</b>")
    return run(LAST, result, suite="<i>S</i>", label="x y+z", commit=commit(LAST, '<b>Fix</b>, "it"'))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("pages")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_RUNS", 10)  # So that some are full, and compressed.
        publish(root / "my repo" / "bench", stories())
    with serving(root) as url:
        yield f"{url}/my%20repo/bench/"


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def shared_tab(request, site):
    with getattr(browsers, request.param)() as tab:
        tab.open(site)
        yield tab


@pytest.fixture
def tab(shared_tab):
    yield shared_tab
    assert shared_tab.script("return faults.splice(0)") == []


def listed(tab, card, suite):
    """The overview's rows on one story."""
    tab.script("for (const more of document.querySelectorAll('.changes .more')) more.click()")
    return [text for text in tab.texts(f"#{card} tbody tr") if text.startswith(f"k {suite} ")]


def query(tab):
    return {key: value for key, (value,) in parse_qs(tab.address.partition("?")[2]).items()}


def test_the_first_screen_needs_no_chart_library_and_nothing_comes_from_another_host(tab, site):
    assert tab.script("return typeof Plotly") == "undefined"
    tab.follow("#regressions .name")
    loaded = tab.script("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert any("plotly-" in url for url in loaded)
    assert all(url.startswith((site, "data:")) for url in loaded)


def test_a_regression_outlasts_a_driver_update(tab):
    tab.go("#overview")
    (row,) = listed(tab, "regressions", "driver")
    assert f"{short(11)}…{short(12)}" in row

    tab.go("#series?suite=driver&name=k")
    assert [len(line) - 1 for line in tab.traces("line")] == [15, 3]
    assert "Machine changed: driver 1 → 2" in tab.text("#events")
    assert re.fullmatch(r"(1\.9\d|2\.00)× slower", tab.text(".annotation-text"))

    tab.go(f"#compare?suite=driver&from={sha(14)}&to={sha(15)}")
    assert tab.texts("tbody td")[1:4] == ["2.00 ms", "3.00 ms", "1.50× slower other machine"]
    assert "driver 1 → 2" in tab.text(".caution")


def test_the_overview_tells_unconfirmed_mended_and_standing_regressions_apart(tab):
    tab.go("#overview")
    assert tab.text("h1") == "1 case is failing, 3 series have regressed and 1 series may have regressed"
    (unconfirmed,) = listed(tab, "unconfirmed", "pushed")
    assert "against history, unconfirmed" in unconfirmed
    (mended,) = listed(tab, "mended", "reverted")
    assert short(12) in mended
    assert f"Mended by {short(17)}" in mended
    assert listed(tab, "regressions", "reverted") == []
    (count,) = listed(tab, "regressions", "zero")
    assert "worse (was 0 allocs)" in count


@pytest.mark.parametrize(("suite", "name", "value"), [("repeats", "k", 1.45), ("means", "new", 2.1)])
def test_a_series_has_one_value_everywhere(tab, suite, name, value):
    tab.go(f"#overview?suite={suite}")
    assert tab.texts("#series td")[2] == f"{value:.2f} s"
    assert float(tab.csv()[0]["value"]) == value
    tab.go(f"#series?suite={suite}&name=k")
    assert (tab.text("h1"), tab.text(".latest")) == (name, f"{value:.2f} s")
    assert tab.traces("dots")[0][-1] == float(tab.csv()[-1]["value"]) == value
    assert tab.tip_after("End").count(f"{value:.2f} s") >= 1


def test_the_chart_draws_the_range_that_the_verdict_used(tab):
    tab.go("#series?suite=pushed&name=k")
    *_, usual, jump = tab.csv()
    assert float(usual["expected_low"]) < float(usual["value"]) < float(usual["expected_high"])
    assert float(jump["value"]) > float(jump["expected_high"])
    assert float(jump["expected_high"]) in tab.traces("band")[0]
    assert "expected range" in tab.text(".legend")


@pytest.mark.parametrize(
    ("view", "reason"), [("scaling", "has no benchmark"), ("roofline", "states its work")]
)
def test_a_testbed_with_nothing_to_plot_says_so_and_offers_the_others(tab, view, reason):
    tab.go(f"#{view}?suite=kernels&testbed=arm")
    assert reason in tab.text(".state")
    assert (tab.texts(".plot"), tab.texts(".offer a")) == ([], ["kernels · gpu"])
    tab.follow(".offer a")
    assert "the device has no fp16" in tab.text("#unmeasured")
    tab.go(f"#{view}?suite=kernels&testbed=riscv")
    assert "No run of kernels · riscv is stored" in tab.text(".state")


def test_branches_are_kept_apart(tab):
    tab.go("#series?suite=kernels&testbed=gpu&name=axpy[n=1]")
    assert tab.traces("line") == [[1.5e-3, 1.7e-3, None], [1.6e-3, None]]
    assert tab.texts(".latest + .detail") == ["release", "main"]
    tab.go("#scaling?suite=kernels&testbed=gpu")
    assert tab.texts(".legend li") == ["main", "release"]


def test_an_overlay_in_another_unit_is_drawn_relative_with_its_marks(tab):
    tab.go("#series?suite=zero&name=k")
    option = tab.script("return [...add.options].find((one) => one.text === 'allocations').value")
    tab.redrawn(lambda: tab.set("add", option))
    assert [line[-2] for line in tab.traces("line")] == [pytest.approx(0.67 / 0.65), 1]
    assert "relative to its first value" in tab.text()
    assert tab.texts(".annotation-text") == ["worse (was 0 allocs)"]


def test_compare_puts_the_worst_first_filters_and_exports_ratios_and_commits(tab):
    tab.go("#compare?suite=wide")
    assert query(tab) == {"suite": "wide", "from": sha(16), "to": sha(17)}
    assert tab.texts("tbody tr")[0] == "a 1.00 s 1.50 s 1.50× slower"
    tab.set("only", "better")
    assert tab.texts("tbody tr") == ["d 4.00 s 1.00 s 4.00× faster"]
    (row,) = tab.csv()
    assert (row["ratio"], row["from_commit"], row["to_commit"]) == ("0.25", sha(16), sha(17))
    tab.set("only", "other")
    assert tab.texts("tbody tr") == [
        "b 1.00 s 9.00 s workload changed",
        "c 1.00 s – not run",
        "e – 1.00 s new",
    ]
    tab.go("#compare?suite=wide&from=0123456")
    assert (tab.texts("table"), tab.text("[role=alert]")) == ([], "wide has no run of 0123456.")


def test_paired_ratios_chain_across_runners_and_the_csv_has_the_trend(tab):
    tab.go("#series?suite=chained&name=k")
    tab.follow("#show-paired")
    assert "10% slower in all 8.9% to 11%" in tab.tip_after("Home")
    assert "21% slower in all 19% to 23%" in tab.tip_after("End")
    assert [float(row["trend"]) for row in tab.csv()] == pytest.approx([1.1, 1.1, 1.1, 1.21])


def test_the_testbed_goes_along_from_tab_to_tab(tab):
    tab.go("#overview")
    tab.set("testbed", "arm")
    for view in ("compare", "roofline", "overview"):
        tab.follow(f"#tab-{view}")
        assert (query(tab)["suite"], query(tab)["testbed"]) == ("kernels", "arm")


def test_back_finds_the_place_again(tab):
    tab.go("#overview?q=case")
    tab.click("#series .more")
    tab.centre("#series .name", 100)
    scrolled = tab.script("return scrollY")
    tab.follow("#series .name", 100)
    assert (tab.text("h1"), tab.script("return scrollY")) == ("case 100", 0)
    tab.redrawn(lambda: tab.script("history.back()"))
    assert tab.script("return scrollY") == pytest.approx(scrolled, abs=1)
    assert tab.script("return document.activeElement.textContent") == "case 100"


def test_the_roofline_sorts_and_has_kernels_that_count_only_bytes(tab):
    tab.go("#roofline?suite=kernels&testbed=gpu")
    assert "Cases that count only bytes: main" in tab.texts("h2")
    assert tab.texts("#shares .name")[0] == "copy[n=1]"
    tab.set("sort", "time")
    assert tab.texts("#shares .name")[0] == "axpy[n=10]"
    assert re.match(r"axpy\[n=10?\] .* of memory peak", tab.tip_after("ArrowRight"))


def test_search_knows_the_testbed_and_times_have_a_zone(tab):
    tab.go("#overview?q=ARM+release")
    assert tab.texts("#series .name") == ["plain"]
    assert re.search(r"\d\d:\d\d [A-Z]{3}", tab.text(".headline"))


def test_a_series_without_a_value_has_a_reason_and_no_axis(tab):
    tab.go("#series?suite=broken&name=k")
    assert tab.texts(".plot") == []
    assert "out[3] is 1, expected 2" in tab.text("#events")


def test_forecasts_and_counters_never_pass_for_measurements_and_culprits_are_named(tab):
    tab.go("#overview")
    (foreseen,) = listed(tab, "forecasts", "explained")
    for words in ("about 4.2× slower", "H100 forecast, not measured", "t.cl:14 has bank conflicts"):
        assert words in foreseen
    (measured,) = listed(tab, "regressions", "explained")
    assert "Culprit abababa Unroll · #214" in measured

    tab.go("#series?suite=explained&name=k")
    assert sorted(tab.texts(".annotation-text")) == ["1.50× slower", "H100 forecast: about 4.2× slower"]
    assert tab.texts("#counters tbody tr") == ["bank conflicts (H100) 1,234,567"]
    tab.follow("#counters a")
    assert "counted for H100, not measured" in tab.text(".title")
    assert (tab.text(".latest"), tab.traces("band")) == ("1,234,567", [])

    tab.go(f"#compare?suite=explained&from={sha(15)}&to={sha(16)}")
    assert [row.split()[1] for row in tab.texts("tbody tr")] == ["bank", "time"]
    tab.go("#overview?suite=explained&counters=1")
    assert "counted, not measured" in tab.text("#series")


def test_a_drag_zooms_into_the_address_and_a_click_or_enter_opens_the_commit(tab):
    tab.go("#series?suite=reverted&name=k")
    tab.drag(tab.centre(".point", 3), tab.centre(".point", 8))
    tab.until("return location.hash.includes('to=')")
    assert (query(tab)["from"], query(tab)["to"]) == (sha(3), sha(8))
    tab.go(tab.address)
    assert len(tab.traces("dots")[0]) == 6
    tab.move(tab.centre(".point", 2))
    tab.until("return document.querySelector('.tip').innerText.includes('commit 5')")
    tab.click(".point", 2)
    tab.until("return opened.length")
    tab.tip_after("End", "ArrowLeft", "Enter")
    assert tab.script("return opened.splice(0)") == [f"{REPOSITORY}/commit/{sha(n)}" for n in (5, 16)]


def test_a_comments_link_opens_its_series_and_awkward_text_stays_text(tab):
    one = awkward_run()
    tab.go("#" + series_url("", one, one.results[0]).partition("#")[2])
    assert tab.text("h1") == AWKWARD
    assert one.commit.subject in tab.tip_after("End")
    assert "2.5 <b>u</b>" in tab.texts(".ytick")
    assert tab.texts("main :is(img, b, i)") == []
    (row,) = tab.csv()
    assert (row["name"], row["subject"], row["commit"]) == (f"'{AWKWARD}", one.commit.subject, sha(LAST))


def test_a_change_is_said_as_the_comment_says_it(tab):
    ratios = [1, 1.0004, 1.003, 1.052, 1.0996, 1.125, 1.25, 1.499, 1.5, 3.012, 9.97, 42.1, 423.4, 12_345.6]
    cases = [
        (ratio, unit, rough)
        for ratio in (*ratios, *(1 / ratio for ratio in ratios))
        for unit, rough in (("s", False), ("B", False), ("B/s", True))
    ]
    module = """import { changeText, intervalText } from "format.js";
        window.said = window.cases.map(([ratio, unit, rough]) => [
          changeText(ratio, { unit }, rough),
          intervalText({ ratio, low: ratio / 1.02, high: ratio * 1.03 }, { unit }, rough),
        ]);"""
    script = """window.cases = arguments[0];
        document.head.append(Object.assign(document.createElement("script"), arguments[1]));"""
    tab.script(script, cases, {"type": "module", "textContent": module})
    tab.until("return window.said")
    assert tab.script("return window.said") == [
        [describe_change(r, unit, rough=rough), describe_interval(r, r / 1.02, r * 1.03, unit, rough=rough)]
        for r, unit, rough in cases
    ]
