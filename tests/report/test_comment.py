import json
import re
from collections import Counter
from datetime import timedelta
from html.parser import HTMLParser
from pathlib import Path

import cmarkgfm
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from bench.document import parse_document
from bench.errors import InputError
from bench.model import Baseline, Commit, Method, Peak, Shard, Status, Work
from bench.report.comment import COMMENT_LIMIT, Context, render
from bench.report.links import series_url
from bench.report.merge import merge
from bench.report.text import lines, one_line
from tests.support.awkward_text import awkward_text
from tests.support.sample_runs import BASE, NOW, case, run_of

SITE, RUN_URL = "https://acme.example.invalid/dev/bench", "https://example.invalid/runs/7"
SLOWER = case("saxpy", "slower", 3.0, comparison={"alert": True})


class Page(HTMLParser):
    """Markdown as GitHub's parser reads it."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.open, self.pieces, self.links, self.rows = Counter(), [], [], [], []
        self.feed(
            cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.cmark.Options.CMARK_OPT_UNSAFE)
        )

    def handle_starttag(self, tag, attributes):
        self.tags[tag] += 1
        self.links += [value for name, value in attributes if name == "href"]
        if tag == "br":
            self.handle_data(" ")
            return
        self.open.append("folded" if tag == "details" and not attributes else tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        assert self.open.pop() in (tag, "folded")

    def handle_data(self, text):
        self.pieces.append((text, set(self.open)))
        if {"td", "th"} & set(self.open):
            self.rows[-1][-1] += text.replace("\xa0", " ")

    def text(self, within=None, outside=()):
        return "".join(
            text for text, tags in self.pieces if (not within or within in tags) and not tags & set(outside)
        )


def comment(*runs, expected=(), limit=COMMENT_LIMIT, template=None, **context):
    return render(merge(runs, expected), Context(now=NOW, **context), limit=limit, template=template)


@pytest.mark.parametrize(
    ("cases", "headline"),
    [
        ([SLOWER, case("b", "faster", 0.1)], "🔴 saxpy is 3.00× slower"),
        ([case("b", "slower", 1.05), SLOWER], "🔴 2 benchmarks regressed, up to 3.00× slower"),
        ([case("a", "slower", metric="memory", unit="B")], "🔴 a memory is worse"),
        ([case("a", "faster", 0.8)], "🟢 a is 25% faster"),
        (
            [case("a", status=Status.WRONG, message="y[3]"), SLOWER],
            "❌ 1 benchmark gave wrong results, 1 slower",
        ),
        ([case("a", status=Status.TIMEOUT, message="120 s")], "❌ 1 benchmark timed out"),
        ([case("a", "same", 1.0), case("b", "slower", 2.0, muted=True)], "✅ No regressions"),
        ([case("a", "unchanged")], "✅ No benchmarked code changed"),
        ([case("a", "unclear", 1.1)], "⚪ No clear change"),
        ([case("a", "incomparable")], "⚪ Nothing could be compared"),
        ([case("a", "new")], "⚪ No baseline yet"),
        ([case("a")], "⚪ Measured, with nothing to compare"),
        ([], "⚪ Nothing was measured"),
    ],
)
def test_the_headline_gives_the_verdict(cases, headline):
    assert Page(comment(run_of(*cases))).text("h3") == headline


def test_failures_come_first_then_what_got_worse_and_the_rest_is_folded():
    cases = [case("quiet", "same", 1.0), case("gain", "faster", 0.5), case("little", "slower", 1.05), SLOWER]
    cases += [case("creep", "same", 1.0, comparison={"drift": 1.2, "history_value": 1})]
    page = Page(
        comment(run_of(*cases, case("broken", status=Status.ERROR, message="the build failed\nk.cl:3: no")))
    )

    assert [row[0] for row in page.rows if row[0] != "Benchmark"] == [
        *("broken", "saxpy", "little", "gain", "creep", "quiet")
    ]
    unfolded = page.text(outside=["folded"])
    assert "quiet" not in unfolded
    assert "k.cl:3: no" in unfolded
    assert "drifted 20% slower" in unfolded


def test_a_row_has_the_ratio_the_history_the_roofline_and_a_link():
    history = {"history_value": 0.0011, "trend": [0.001, 0.001]}
    judged = case("a", "slower", 1.25, work=Work(bytes=1.25e7), host_time=0.005, comparison=history)
    run = run_of(judged, peak=Peak(bandwidth=2e10, fp32=1e12))
    page = Page(comment(run, site_url=SITE))

    assert page.rows[1] == [
        *("a", "🔴 25% slower 1.250 (1.238–1.262)", "1.00 ms", "1.25 ms", "1.10 ms ▁▁▇"),
        "10.0 GB/s 50% of memory peak · 4.00× host",
    ]
    assert page.links[0] == series_url(SITE, run, run.results[0])


def test_the_footer_names_the_device_the_base_and_the_age_of_the_baseline():
    stored = Commit(sha="a" * 40)
    baseline = Baseline(commit=stored, measured_at=NOW - timedelta(days=36), runs=5, unknown_machine=True)
    page = Page(
        comment(run_of(SLOWER, base=BASE, baseline=baseline), repository_url="https://example.invalid/r")
    )

    assert (
        "Test CPU. Paired with bbbbbbb. History: 5 runs up to aaaaaaa,"
        " measured 36 days ago on an unknown machine."
    ) in page.text()
    assert page.links == [f"https://example.invalid/r/commit/{commit.sha}" for commit in (BASE, stored)]


def test_a_verdict_from_history_is_marked_among_paired_ones_and_a_closed_gate_is_said():
    unpaired = case("b", "slower", 2.0, comparison={"method": Method.HISTORY, "fails": True})
    page = Page(comment(run_of(SLOWER, unpaired)))
    assert [row[1].endswith("against history") for row in page.rows[1:]] == [False, True]
    assert "1 benchmark is over the limit that fails the job" in page.text()


def test_people_are_called_only_for_an_alert_that_nobody_accepted():
    assert "cc @team" in comment(run_of(SLOWER), cc=["@team"])
    assert "@team" not in comment(run_of(case("a", "slower", 1.05)), cc=["@team"])
    accepted = comment(run_of(SLOWER), cc=["@team"], accepted_by="perf-ok")
    assert "@team" not in accepted
    assert "Accepted with the label perf-ok" in Page(accepted).text()


def test_an_incomplete_matrix_never_reads_as_a_pass():
    run = run_of(case("a", "same", 1.0), label="amd", shard=Shard(index=1, total=2))
    page = Page(comment(run, expected=["amd", "nvidia"]))
    assert page.text("h3") == "⚠️ Incomplete"
    assert "nvidia, amd, shard 2/2" in page.text("blockquote")


def test_each_row_names_its_testbed_and_each_testbed_its_outcome():
    page = Page(comment(run_of(case("saxpy", "same", 1.0), label="amd"), run_of(SLOWER, label="intel")))
    assert page.rows[1][0] == "saxpy on intel"
    assert [row[:2] for row in page.rows[-2:]] == [
        ["intel Test CPU", "🔴 1 slower"],
        ["amd Test CPU", "✅ 1 same"],
    ]


@pytest.mark.parametrize("limit", [5_000, COMMENT_LIMIT])
def test_a_long_report_is_cut_by_importance_with_a_count_and_a_link(limit):
    quiet = [case(f"静か{number}", "same", 1.0) for number in range(900)]
    run = run_of(*quiet, SLOWER, case("broken", status=Status.WRONG, message="y[3]"))
    markdown = comment(run, limit=limit, site_url=SITE, run_url=RUN_URL)
    page = Page(markdown)
    shown = [row[0] for row in page.rows if row[0] != "Benchmark"]

    assert limit - 400 < len(markdown.encode()) <= limit
    assert shown[:2] == ["broken", "saxpy"]
    assert f"{902 - len(shown)} more rows did not fit" in page.text()
    assert RUN_URL in page.links
    assert not page.open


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
            shard=Shard(index=1, total=2),
        )
        for n in range(30)
    ]
    markdown = comment(*runs, site_url=SITE)
    assert len(markdown.encode()) <= COMMENT_LIMIT
    assert "30 benchmarks failed to run" in markdown


def everywhere(text, several):
    tuned = [
        case(f"{n}", value=n, benchmark=text, axes={text: n}, workload="w", notes=(text,)) for n in (1, 2)
    ]
    cases = [
        case(text, "slower", 2.0, metric=f"{text}.", unit=text),
        case("b", status=Status.ERROR, message=f"{text}\n."),
    ]
    fields = {"device": text, "notes": [text], "base": Commit(sha=text), "shard": Shard(index=1, total=2)}
    runs = [run_of(*cases, *tuned, label=f"{text}{n}", **fields) for n in range(1 + several)]
    return Page(comment(*runs, suite=text, accepted_by=text, site_url=SITE, repository_url=SITE))


@pytest.mark.parametrize("several", [False, True])
@given(text=awkward_text.filter(str.strip))
@example(text="vec<int> | a\\|b `c` @octocat #12")
def test_text_stays_text(text, several):
    page, plain = everywhere(text, several), everywhere("plain", several)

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
    page = Page(comment(run_of(*cases, peak=Peak(bandwidth=ceiling, fp32=ceiling))))
    assert {"a", "b"} <= {row[0].split()[0] for row in page.rows}


def test_a_users_template_gets_the_document_and_our_filters(tmp_path):
    (tmp_path / "t.md").write_text(
        "{{ verdict }}{% for r in results %} {{ r.name | code }} {{ r.value | quantity(r.unit) }}{% endfor %}"
        " {{ comparisons[0].ratio }}",
        encoding="utf-8-sig",
    )
    assert comment(run_of(SLOWER), template=tmp_path / "t.md") == "slower `saxpy` 3.00 ms 3.0"
    assert comment(run_of(SLOWER), expected=["gpu"], template=tmp_path / "t.md").startswith(
        "> ⚠️ **Incomplete"
    )


def test_the_manuals_template_and_document_work_together(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "comment.md").read_text(encoding="utf-8")
    examples = dict(re.findall(r"```(\w+)\n(.*?)```", manual, re.DOTALL))
    (tmp_path / "t.md").write_text(examples["jinja"])
    runs = parse_document(json.loads(examples["json"]), "the manual")
    assert Page(comment(*runs, template=tmp_path / "t.md")).rows[1] == ["saxpy[n=1048576]", "1.052"]


def test_a_users_template_is_stopped_at_the_limit(tmp_path):
    (tmp_path / "t.md").write_text(
        "{% for a in range(99999) %}{% for b in range(99999) %}é\n{% endfor %}{% endfor %}"
    )
    markdown = comment(run_of(SLOWER), template=tmp_path / "t.md", run_url=RUN_URL)
    assert COMMENT_LIMIT - 10 < len(markdown.encode()) <= COMMENT_LIMIT
    assert RUN_URL in markdown


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("\n{% for %}", r"t\.md:2: Expected an expression"),
        ("\n\n{{ results[9].name.x }}", r"t\.md:3: UndefinedError"),
        ("{{ results.__class__.__mro__ }}", r"t\.md:1: SecurityError"),
        ("{% include 't.md' %}", r"t\.md:1: .*no loader"),
        ("{{ 'x' * 2**32 }}", r"t\.md: the template needs more than 1 GiB"),
        (None, r"t\.md: a template must be a file"),
    ],
)
def test_a_fault_in_a_users_template_gets_its_line(tmp_path, source, cause):
    if source:
        (tmp_path / "t.md").write_text(source)
    with pytest.raises(InputError, match=cause):
        comment(run_of(SLOWER), template=tmp_path / "t.md")


def test_a_users_template_that_never_ends_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("bench.report.user_template.MAX_SECONDS", 1)
    (tmp_path / "t.md").write_text(
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    )
    with pytest.raises(InputError, match="did not finish within 1 s"):
        comment(run_of(SLOWER), template=tmp_path / "t.md")


def test_a_speed_up_without_a_rate_has_its_cell_to_itself():
    assert "| 4.00× host |" in comment(run_of(case("a", "same", 1.0, value=1.0, host_time=4.0)))


def test_a_headline_owns_up_to_what_could_not_be_compared():
    text = comment(run_of(case("a", "same", 1.0), *(case(f"k{n}", "incomparable") for n in range(9))))
    assert text.splitlines()[0] == "### ⚪ No regressions, but 9 benchmarks could not be compared"


def test_an_alert_without_a_base_says_what_it_was_held_against():
    context = {"alert": True, "reason": "base broken", "history_value": 1.0, "trend": (1.0,)}
    text = comment(run_of(case("a", "incomparable", value=3.0, comparison=context)))
    assert "`a` is 3" in text.splitlines()[0]
    assert "against history, as there is no base to pair with" in text
    assert "base broken" in text
