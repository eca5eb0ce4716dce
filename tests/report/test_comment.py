import re
from collections import Counter
from datetime import timedelta

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bench.model import (
    Baseline,
    Cause,
    Commit,
    Culprit,
    Finding,
    FindingKind,
    MeanChange,
    Method,
    Peak,
    Shard,
    Status,
    Verdict,
    Work,
)
from bench.report.comment import COMMENT_LIMIT
from bench.report.links import series_url
from bench.report.text import lines, one_line
from tests.support.awkward_text import awkward_text
from tests.support.rendered import Page, comment
from tests.support.sample_runs import BASE, HEAD, NOW, POCL, UNCOALESCED, case, forecast, resources, run_of

SITE, RUN_URL = "https://acme.example.invalid/dev/bench", "https://example.invalid/runs/7"
REPOSITORY = "https://example.invalid/r"
SLOWER = case("saxpy", "slower", 3.0, comparison={"alert": True})
SLOWER_MEAN = MeanChange(verdict=Verdict.SLOWER, ratio=1.25, low=1.2, high=1.3)
RACE = Finding(name="sum", kind=FindingKind.RACE, file="sum.cl", line=9, message="no barrier")


def on_pocl(*cases, **fields):
    return run_of(*cases, **fields).replace(testbed=POCL)


def names_in(page):
    return [row[0] for row in page.rows if row[0] != "Benchmark"]


@pytest.mark.parametrize(
    ("cases", "headline"),
    [
        ([SLOWER, case("b", "faster", 0.1)], "🔴 Check before merging: saxpy is 3.00× slower on CPU (PoCL)"),
        (
            [case("b", "slower", 1.05), SLOWER],
            "🔴 Check before merging: 2 benchmarks regressed on CPU (PoCL), up to 3.00× slower",
        ),
        (
            [case("a", "slower", 2.0, comparison={"fails": True})],
            "❌ Don't merge: a is 2.00× slower on CPU (PoCL)",
        ),
        (
            [case("a", "slower", metric="memory", unit="B")],
            "🔴 Check before merging: a memory is worse on CPU (PoCL)",
        ),
        (
            [case("size", "new", unit="B", value=2.3e6, limit=2e6, comparison={"alert": True})],
            "🔴 Check before merging: size is over its limit of 2.00 MB on CPU (PoCL)",
        ),
        (
            [case("a", "unclear", 3.7, comparison={"low": 1.9, "high": 7.4})],
            "🔴 Check before merging: a is likely 3.70× slower on CPU (PoCL)",
        ),
        (
            [case("a", "unclear", 1.03, comparison={"low": 0.99, "likely": Verdict.SLOWER})],
            "🔴 Check before merging: a is likely 3.0% slower on CPU (PoCL)",
        ),
        (
            [case("a", "same", 1.0, comparison={"mean": SLOWER_MEAN})],
            "🔴 Check before merging: a is 25% slower on average on CPU (PoCL)",
        ),
        (
            [case("app", "slower", 1.1, metric="memory", unit="B", exact=True)],
            "🔴 Check before merging: app size is 10% worse on CPU (PoCL)",
        ),
        (
            [case("a", "same", 1.0), case("b", "new"), (None, case("c", "removed")[1])],
            "⚪ Probably fine to merge: no slowdown on CPU (PoCL), but a renamed benchmark may hide one",
        ),
        ([case("a", "faster", 0.8)], "✅ Fine to merge: a is 25% faster on CPU (PoCL)"),
        (
            [case("a", status=Status.WRONG, message="y[3]"), case("b", status=Status.TIMEOUT, message="9 s")],
            "❌ Don't merge: 1 benchmark gave wrong results, 1 timed out on CPU (PoCL)",
        ),
        (
            [case("a", "same", 1.0), case("b", "slower", 2.0, muted=True)],
            "✅ Fine to merge: no slowdown on CPU (PoCL)",
        ),
        (
            [case("a", "same", 1.001, comparison={"alert": True})],
            "✅ Fine to merge: no slowdown on CPU (PoCL)",
        ),
        ([case("a", "unchanged")], "✅ Fine to merge: no benchmarked code changed"),
        (
            [case("a", "unclear", 1.1, comparison={"low": 0.9, "high": 1.3})],
            "⚪ Probably fine to merge: no clear change on CPU (PoCL)",
        ),
        (
            [case("a", "same", 1.0), case("b", "incomparable"), case("c", "incomparable")],
            "⚪ Probably fine to merge: no slowdown on CPU (PoCL), but 2 benchmarks could not be compared",
        ),
        ([case("a", "incomparable")], "⚪ Can't tell: 1 benchmark could not be compared on CPU (PoCL)"),
        ([case("a", "new")], "⚪ No baseline yet: 1 benchmark measured on CPU (PoCL)"),
        (
            [case("a", "new"), (None, case("b", "removed")[1])],
            "⚪ Nothing to compare with: 1 benchmark measured on CPU (PoCL)",
        ),
        ([case("a", "slower", 2.0, muted=True)], "⚪ 1 muted benchmark measured on CPU (PoCL), and no other"),
        (
            [case("a", "faster", 0.5, alert_on_improvement=True, comparison={"alert": True, "fails": True})],
            "❌ Don't merge: a is 2.00× faster on CPU (PoCL), and a rule alerts on that",
        ),
        ([case("a")], "⚪ Nothing to compare with: 1 benchmark measured on CPU (PoCL)"),
        ([], "⚪ Nothing was measured"),
    ],
)
def test_the_first_line_says_whether_to_merge_and_on_which_device(cases, headline):
    assert Page(comment(on_pocl(*cases))).text("h3") == headline


@pytest.mark.parametrize(
    ("cases", "expected", "headline"),
    [
        (
            [case("a", "faster", 0.16)],
            forecast("a", "slower", 17.5),
            "🔴 Check before merging: a is forecast to be about 18× slower on H100",
        ),
        (
            [case("a", "slower", 6.2)],
            forecast("a", "faster", 0.25),
            "🔴 Check before merging: a is 6.20× slower on CPU (PoCL),"
            " but is forecast to be about 4.0× faster on H100",
        ),
        (
            [case("a", "same", 1.0)],
            forecast("a", "same", 1.0),
            "✅ Fine to merge: no slowdown on CPU (PoCL), and none is forecast for H100",
        ),
        (
            [case("a", "same", 1.0)],
            forecast("a", "incomparable"),
            "⚪ Probably fine to merge: no slowdown on CPU (PoCL),"
            " but 1 benchmark could not be forecast for H100",
        ),
        ([], forecast("a", "same", 1.0), "⚪ Probably fine to merge: no slowdown is forecast for H100"),
        (
            [],
            forecast("a", "slower", 2.0, gpu="rtx4090", validated=False, fails=True),
            "❌ Don't merge: a is forecast to be about 2.0× slower on RTX 4090 (profile not validated)",
        ),
        (
            [case("a", "same", 1.0)],
            forecast("a", "slower", 2.0, muted=True),
            "✅ Fine to merge: no slowdown on CPU (PoCL)",
        ),
    ],
)
def test_the_first_line_never_passes_a_forecast_off_as_a_measurement(cases, expected, headline):
    assert Page(comment(on_pocl(*cases, forecasts=(expected,)))).text("h3") == headline


def test_a_push_gets_no_advice_on_merging():
    assert (
        Page(comment(on_pocl(SLOWER), merging=False)).text("h3") == "🔴 saxpy is 3.00× slower on CPU (PoCL)"
    )


def test_each_device_has_a_column_and_a_disagreement_is_explained_by_its_line():
    used = {"base": resources(), "head": resources(registers=40, occupancy=0.75)}
    slower = forecast("a", "slower", 4.2, causes=(UNCOALESCED,), resources=used)
    page = Page(
        comment(
            on_pocl(case("a", "faster", 0.5), commit=HEAD, forecasts=(slower,)), repository_url=REPOSITORY
        )
    )

    assert page.rows == [
        ["Benchmark", "CPU (PoCL) measured", "H100 forecast, not measured"],
        [
            "a",
            "🟢 2.00× faster 1.00 ms → 500 µs · range 1.98× to 2.02×",
            "🔴 about 4.2× slower range 3.4× to 5.2×",
        ],
    ]
    unfolded = page.text(outside=["folded"])
    assert "disagree. a ran faster on CPU (PoCL), but is forecast to run slower on H100." in unfolded
    assert "k/transpose.cl:14 reads 32 sectors a request, was 4" in unfolded
    assert "registers 16 → 40, occupancy 100% → 75%" in unfolded
    assert f"{REPOSITORY}/blob/{HEAD.sha}/k/transpose.cl#L14" in page.links
    assert "pthread" not in unfolded
    assert "pthread" in page.text("folded")


def test_a_measurement_of_that_gpu_outweighs_its_forecast_which_still_explains():
    wrong = forecast("a", "faster", 0.5, causes=(UNCOALESCED,))
    page = Page(comment(run_of(case("a", "slower", 2.0), device="NVIDIA H100 80GB HBM3", forecasts=(wrong,))))
    assert page.text("h3") == "🔴 Check before merging: a is 2.00× slower on NVIDIA H100"
    assert page.rows[0] == ["Benchmark", "NVIDIA H100 measured"]
    assert "reads 32 sectors" in page.text()


def test_a_case_that_could_not_be_timed_shows_what_the_compiler_changed():
    used = {"base": resources(), "head": resources(spill_bytes=128, shared_bytes=4224)}
    skipped = case("a", status=Status.SKIPPED, message="there is no CUDA device")
    page = Page(comment(on_pocl(skipped, forecasts=(forecast("a", "same", 1.0, resources=used),))))

    assert page.rows[1] == ["a", "same"]
    unfolded = page.text(outside=["folded"])
    assert "spills 0 B → 128 B, shared memory 0 B → 4,224 B" in unfolded
    assert "there is no CUDA device" in unfolded


def test_cases_with_one_cause_share_its_explanation():
    alike = tuple(forecast(name, "slower", 2.0, causes=(UNCOALESCED,)) for name in "ab")
    assert Page(comment(run_of(forecasts=alike))).text().count("reads 32 sectors") == 1


def test_new_findings_lead_and_known_ones_are_folded():
    known = [RACE.replace(line=20, in_base=True), RACE.replace(line=30, allowed=True)]
    page = Page(comment(on_pocl(SLOWER, findings=(*known, RACE, RACE.replace(name="sum2")))))

    assert page.text("h3").startswith("🔴 Check before merging: a new race in sum; saxpy is")
    unfolded = page.text(outside=["folded", "h3"])
    assert unfolded.index("sum.cl:9 race: no barrier (in sum, sum2)") < unfolded.index("saxpy")
    assert re.findall(r"sum\.cl:\d+", page.text("folded")) == ["sum.cl:20", "sum.cl:30"]


def test_a_culprit_is_named_with_no_more_certainty_than_it_has():
    sure = Culprit(name="a", commit="d" * 40, ratio=1.05, subject="Tile it", pull_request=12)
    unsure = Culprit(name="b", commit="e" * 40, ratio=2.0, certain=False, reason="no build", gpu="h100")
    page = Page(comment(run_of(culprits=(sure, unsure)), repository_url=REPOSITORY, forge="gitlab"))

    assert "a became 5.0% slower in ddddddd Tile it (merge request 12)." in page.text()
    assert (
        "b is forecast to have become about 2.0× slower on H100, perhaps in eeeeeee: no build." in page.text()
    )
    assert page.links[:2] == [f"{REPOSITORY}/-/commit/{sure.commit}", f"{REPOSITORY}/-/merge_requests/12"]


def test_a_benchmark_is_one_row_and_counts_once():
    def metrics(name):
        memory = case(name, "slower", 1.1, metric="memory", unit="B", value=11, comparison={"base_value": 10})
        return [case(name, "slower", 2.0), case(name, "same", 1.0, metric="allocations", unit=""), memory]

    run = on_pocl(*metrics("a"), *metrics("b"))
    page = Page(comment(run))
    assert "2 benchmarks regressed" in page.text("h3")
    assert names_in(page) == ["a", "b"]
    assert re.fullmatch("time: 🔴 2.00× slower .* memory: 🔴 10% worse 10 B → 11 B .*", page.rows[1][1])
    assert names_in(Page(comment(run, full=True)))[2:5] == ["a", "↳ allocations", "↳ memory"]


def test_failures_come_first_then_what_got_worse_and_nothing_that_is_the_same():
    cases = [case("quiet", "same", 1.0), case("gain", "faster", 0.5), case("little", "slower", 1.05), SLOWER]
    cases += [case("creep", "same", 1.0, comparison={"drift": 1.2, "history_value": 1})]
    cases += [case(name, status=Status.ERROR, message="the build failed\nk.cl:3: no") for name in "xy"]
    page = Page(comment(run_of(*cases, case("added", "new"))))

    assert names_in(page) == ["x, y", "saxpy", "little", "gain", "creep"]
    assert "quiet" not in page.text()
    unfolded = page.text(outside=["folded"])
    assert "k.cl:3: no" in unfolded
    assert "drifted 20% slower" in unfolded
    assert "8 benchmarks: 2 failed, 2 slower, 1 faster, 1 drifting, 1 same, 1 new (added)." in unfolded


def test_with_nothing_changed_the_comment_is_a_few_lines_and_the_summary_has_the_table():
    run = on_pocl(*(case(f"k{number}", "same", 1.0, notes=(f"note {number}",)) for number in range(500)))
    short = comment(run, site_url=SITE, run_url=RUN_URL, summarised=True)
    assert len(short) < 500
    assert f"[All results]({RUN_URL})" in short
    assert len(names_in(Page(comment(run, full=True)))) == 500


def test_equal_values_are_the_same_and_a_step_that_an_earlier_commit_made_is_not_blamed_on_this_one():
    history = {"method": Method.HISTORY, "history_value": 0.001}
    equal = case("a", "unclear", 1.0, comparison={"low": 0.5, "high": 2.0, **history})
    earlier = case("b", "unclear", 2.0, comparison={"trend": (0.001, 0.002), **history})
    page = Page(comment(on_pocl(equal, earlier), full=True))
    assert {row[0]: row[1].split()[0] for row in page.rows[1:]} == {"a": "same", "b": "unclear"}
    assert "0.5" not in page.text()


def test_the_first_run_says_what_was_stored_and_what_comes_next():
    run = on_pocl(*(case(f"k{number}", "new") for number in range(12)))
    stored = Page(comment(run, stored=True))
    assert "Stored 12 benchmarks as the first baseline. The next pull request will show" in stored.text()
    assert (len(names_in(stored)), stored.rows[1]) == (10, ["k0", "1.00 ms"])
    assert "This run was not stored" in comment(run)


def test_a_suite_that_the_base_lacks_is_not_blamed_on_the_history():
    text = Page(comment(on_pocl(case("a", "new"), base=BASE))).text()
    assert ("set bench-on to head" in text, "not stored" in text) == (True, False)


def against_one_run(name, ratio):
    history = {"method": Method.HISTORY, "history_value": 0.001, "trend": (0.001,)}
    return case(name, "unclear", ratio, comparison={"low": ratio / 2, "high": ratio * 2, **history})


def test_a_short_history_is_the_reason_for_unclear_in_place_of_a_range():
    text = Page(comment(on_pocl(against_one_run("a", 1.001)), full=True)).text()
    assert "With 1 stored run, only large changes stand out." in text
    assert "2.00×" not in text


def test_a_large_unclear_slowdown_is_named_and_is_never_no_slowdown():
    quiet = [case(name, "same", 1.0) for name in "xyz"]
    page = Page(comment(on_pocl(against_one_run("a", 1.4), *quiet)))
    assert page.text("h3") == "⚪ Probably fine to merge: no clear change on CPU (PoCL)"
    assert "Too noisy to tell: a (1.00 ms → 1.40 ms)." in page.text(outside=["folded"])
    assert "✅" in comment(on_pocl(against_one_run("a", 0.75), *quiet))
    many = [against_one_run(name, 1.4) for name in "abcde"]
    assert "1.40 ms) and 2 more." in Page(comment(on_pocl(*many))).text()


def test_a_forecast_alone_vouches_for_no_output_and_a_wrong_one_leads():
    same = forecast("a", "same", 1.0)
    assert "a wrong result could go unseen" in comment(run_of(forecasts=(same,)))
    assert "unseen" not in comment(on_pocl(case("a", "same", 1.0), forecasts=(same,)))
    wrong = forecast(
        "a", "incomparable", reason="it does less work, but its output is wrong: y[0] is 1", wrong_output=True
    )
    page = Page(comment(run_of(forecasts=(wrong,))))
    assert page.text("h3") == "🔴 Check before merging: a gave wrong results when emulated for H100"
    assert "y[0] is 1" in page.text(outside=["folded"])
    gated = Page(comment(run_of(forecasts=(wrong.replace(fails=True),)), accept_label="perf-ok"))
    assert gated.text("h3") == "❌ Don't merge: a gave wrong results when emulated for H100"
    assert "perf-ok" not in gated.text()


def test_a_failed_build_has_its_first_error_for_a_cause():
    log = "the build failed:\nk.cl:1: warning: unused\nk.cl:3: error: no such name\n1 error"
    page = Page(comment(run_of(case("a", status=Status.ERROR, message=log))))
    assert page.rows[1][2] == "the build failed: k.cl:3: error: no such name"


def test_the_summary_has_the_history_the_roofline_and_a_link():
    history = {"history_value": 0.0011, "trend": [0.001, 0.001]}
    judged = case("a", "slower", 1.25, work=Work(bytes=1.25e7), host_time=0.005, comparison=history)
    run = run_of(judged, peak=Peak(bandwidth=2e10, fp32=1e12))
    page = Page(comment(run, site_url=SITE, full=True))

    assert page.rows[-1] == [
        *("a", "🔴 25% slower 24% to 26%", "1.00 ms", "1.25 ms", "1.10 ms ▁▁▇"),
        "10.0 GB/s 50% of memory peak · 4.00× host",
    ]
    assert page.links[0] == series_url(SITE, run, run.results[0])


def test_the_footer_names_the_base_and_the_age_of_the_baseline():
    stored = Commit(sha="a" * 40)
    baseline = Baseline(commit=stored, measured_at=NOW - timedelta(days=36), runs=5, unknown_machine=True)
    page = Page(comment(run_of(SLOWER, base=BASE, baseline=baseline), repository_url=REPOSITORY))

    assert (
        "Paired with bbbbbbb. History: 5 runs up to aaaaaaa, measured 36 days ago on an unknown machine."
    ) in page.text()
    assert page.links == [f"https://example.invalid/r/commit/{commit.sha}" for commit in (BASE, stored)]


def test_a_verdict_from_history_is_marked_and_a_closed_gate_says_how_to_accept():
    unpaired = case("b", "slower", 2.0, comparison={"method": Method.HISTORY, "fails": True})
    page = Page(comment(run_of(SLOWER, unpaired), accept_label="perf-ok"))
    assert [row[1].endswith("against history") for row in page.rows[1:]] == [False, True]
    assert "1 benchmark fails the job. If this is intended, add the label perf-ok" in page.text()
    assert '{match: "saxpy", accept: "ccccccc"}' in comment(
        run_of(SLOWER, commit=HEAD), merging=False, stored=True
    )


def test_a_loosened_rule_is_never_a_plain_pass():
    sentence = "This change loosens the rules for b: muted."
    page = Page(comment(run_of(case("a", "same", 1.0), ignored=(("c", "time"),)), loosened=[sentence]))
    assert page.text("h3") == "🔴 Check before merging: this change loosens the rules"
    assert sentence in page.text("blockquote")
    assert "Rules leave out 1 result." in page.text()


def test_people_are_called_only_for_an_alert_that_nobody_accepted():
    assert "cc @team" in comment(run_of(SLOWER), cc=["@team"])
    assert "@team" not in comment(run_of(case("a", "slower", 1.05)), cc=["@team"])
    accepted = comment(run_of(SLOWER), cc=["@team"], accepted_by="perf-ok")
    assert "@team" not in accepted
    assert "Accepted with the label perf-ok" in Page(accepted).text()


def test_a_broken_limit_is_not_to_be_accepted_by_label_since_it_would_alert_again():
    run = run_of(case("size", "new", unit="B", value=2.3e6, limit=2e6, comparison={"alert": True}))
    advised = Page(comment(run, accept_label="perf-ok")).text()
    assert ("change the limit" in advised, "perf-ok" in advised) == (True, False)
    assert "Change the limit" in Page(comment(run, accepted_by="perf-ok")).text()


def test_an_incomplete_matrix_never_reads_as_a_pass():
    run = run_of(case("a", "same", 1.0), label="amd", shard=Shard(index=1, total=2))
    page = Page(comment(run, expected=["amd", "nvidia"]))
    assert page.text("h3") == "⚠️ Incomplete: some results are missing"
    assert "nvidia, amd, shard 2/2" in page.text("blockquote")


def test_a_few_testbeds_get_a_column_each_and_a_fleet_names_only_those_that_changed():
    same = [run_of(case("saxpy", "same", 1.0), label=f"amd{number}") for number in range(5)]
    few = Page(comment(same[0], run_of(SLOWER, label="intel")))
    assert few.text("h3").endswith("slower on intel")
    assert [cell.split()[0] for cell in few.rows[0]] == ["Benchmark", "amd0", "intel"]

    [_, [_, cell]] = Page(comment(*same, run_of(SLOWER, label="intel"))).rows
    assert cell.startswith("intel: 🔴 3.00× slower")
    assert "amd" not in cell


def test_shards_keep_their_forecasts_and_findings():
    first = run_of(case("a"), shard=Shard(index=1, total=2), forecasts=(forecast("a", "slower", 2.0),))
    second = run_of(case("sum"), shard=Shard(index=2, total=2), findings=(RACE,))
    assert re.search("a new race in sum; a is forecast", Page(comment(first, second)).text("h3"))


@pytest.mark.parametrize("limit", [5_000, COMMENT_LIMIT])
def test_a_long_report_is_cut_by_importance_with_a_count_and_a_link(limit):
    gains = [case(f"静か{number}", "faster", 0.5) for number in range(900)]
    run = run_of(*gains, SLOWER, case("broken", status=Status.WRONG, message="y[3]"))
    markdown = comment(run, limit=limit, site_url=SITE, run_url=RUN_URL)
    page = Page(markdown)
    shown = names_in(page)

    assert limit - 500 < len(markdown.encode()) <= limit
    assert shown[:2] == ["broken", "saxpy"]
    assert f"{902 - len(shown)} more rows did not fit" in page.text()
    assert RUN_URL in page.links
    assert not page.open


def analysis(text):
    cause = Cause(kind=text, file=f"k{text}k".replace("/", ""), line=1, base=1, head=2, message=text)
    finding = RACE.replace(name=text, file=cause.file, message=text)
    return {
        "forecasts": (forecast("f", "slower", 2.0, gpu=text, causes=(cause,), reason=text, bottleneck=text),),
        "findings": (finding, finding.replace(in_base=True)),
        "culprits": (Culprit(name=text, commit=text, ratio=2.0, subject=text, reason=text, gpu=text),),
    }


def test_nothing_that_a_run_says_can_overflow_a_comment():
    def long(number):
        return f"{number}" + "`|🚀 &<\u202e" * 800

    runs = [
        run_of(
            case(long(n), status=Status.ERROR, message=f"\n{long(n)}"),
            case("b", "slower", 2.0, unit=long(n), notes=(long(n),)),
            label=long(n),
            device=long(n),
            notes=(long(n),),
            **analysis(long(n)),
            shard=Shard(index=1, total=2),
        )
        for n in range(30)
    ]
    markdown = comment(*runs, site_url=SITE, repository_url=REPOSITORY, loosened=[long(n) for n in range(30)])
    assert len(markdown.encode()) <= COMMENT_LIMIT
    assert "30 benchmarks failed to run" in markdown


def everywhere(text, testbeds):
    tuned = [
        case(f"{n}", value=n, benchmark=text, axes={text: n}, workload="w", notes=(text,)) for n in (1, 2)
    ]
    cases = [
        case(text, "slower", 2.0, metric=f"{text}.", unit=text),
        case("b", status=Status.ERROR, message=f"{text}\n."),
    ]
    fields = {"device": text, "notes": [text], "base": Commit(sha=text), "shard": Shard(index=1, total=2)}
    runs = [run_of(*cases, *tuned, label=f"{text}{n}", **fields, **analysis(text)) for n in range(testbeds)]
    context = {"suite": text, "accepted_by": text, "loosened": [text], "head": "c" * 40}
    return Page(comment(*runs, full=True, site_url=SITE, repository_url=SITE, **context))


@pytest.mark.parametrize("testbeds", [1, 5])
@settings(max_examples=25)
@given(text=awkward_text.filter(str.strip))
@example(text="vec<int> | a\\|b `c` @octocat #12")
def test_text_stays_text(text, testbeds):
    page, plain = everywhere(text, testbeds), everywhere("plain", testbeds)

    assert page.tags - Counter(code=10**6) == plain.tags - Counter(code=10**6)
    assert [len(row) for row in page.rows] == [len(row) for row in plain.rows]
    assert all(link.startswith(SITE) for link in page.links)
    assert (one_line(text), True) in [(piece, {"a", "code"} <= tags) for piece, tags in page.pieces]
    assert lines(f"{text}\n.") in page.text("pre")
    # GitHub itself looks for these, after the Markdown is parsed, everywhere but in code.
    assert not re.search(r"(?i)@|#|\$|gh-\d|:\w+:", page.text(outside=["code", "pre"]))


extremes = st.sampled_from([0.0, 5e-324, 1e-9, -1.0, 1.0, 1.7e308, -1.7e308])


@given(st.lists(extremes, min_size=8, max_size=8), st.sampled_from(["slower", "faster", "unclear"]))
def test_any_number_that_a_file_can_hold_can_be_shown(numbers, verdict):
    value, low, high, ratio, drift, work, ceiling, host_time = numbers
    comparison = {
        "ratio": ratio,
        "low": low,
        "high": high,
        "drift": drift,
        "trend": numbers,
        "history_value": low,
    }
    fields = {"low": low, "high": high, "work": Work(bytes=work, flops=work), "host_time": host_time}
    tuned = {"benchmark": "k", "workload": "w", "comparison": comparison, **fields}
    cases = [case("a", verdict, value=value, **tuned), case("b", verdict, value=high, **tuned)]
    page = Page(comment(run_of(*cases, peak=Peak(bandwidth=ceiling, fp32=ceiling)), full=True))
    assert {"a", "b"} <= {row[0].split()[0] for row in page.rows}


def test_an_alert_without_a_base_says_what_it_was_held_against():
    context = {"alert": True, "reason": "base broken", "history_value": 1.0, "trend": (1.0,)}
    text = comment(run_of(case("a", "incomparable", value=3.0, comparison=context)))
    assert "`a` is 3" in text.splitlines()[0]
    assert "1.00 s → 3.00 s · against history" in text
    assert "base broken" in text


def test_a_measured_regression_with_no_forecast_is_explained_by_its_line():
    slower = case("transpose", "slower", 2.0, comparison={"causes": (UNCOALESCED,)})
    text = Page(comment(run_of(slower, device="NVIDIA H200"))).text()
    assert "Why transpose is slower" in text
    assert "k/transpose.cl:14 reads 32 sectors a request, was 4" in text
    assert "forecast" not in text.lower()


def test_a_finding_that_fails_the_job_says_not_to_merge():
    text = Page(comment(on_pocl(case("sum", "same", 1.0), findings=(RACE.replace(fails=True),)))).text()
    assert text.startswith("❌ Don't merge: a new race in sum")


def test_counters_that_were_taken_for_the_charts_are_no_news():
    counted = forecast("a", "new", counters={"sectors": 4})
    assert "H100" not in comment(on_pocl(case("a", "new"), forecasts=(counted,)), stored=True, merging=False)


def test_an_exact_change_shows_however_small():
    grown = {"ratio": 1_900_001 / 1_900_000, "base_value": 1_900_000}
    size = case("binary", "slower", metric="memory", unit="B", value=1_900_001, exact=True, comparison=grown)
    [_, [_, cell]] = Page(comment(run_of(size))).rows
    assert cell == "size: 🔴 under 0.1% worse 1,900,000 B → 1,900,001 B"


def test_a_command_in_a_note_can_be_copied_whole():
    page = Page(comment(run_of(SLOWER, notes=("Install it: `apt-get install clang`.",))))
    assert "apt-get install clang" in page.text(within="code")
    assert "`" not in page.text()
