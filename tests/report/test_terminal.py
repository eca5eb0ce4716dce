import io
import re

from hypothesis import given
from rich.console import Console

from bench.model import Culprit, Finding, FindingKind, Method, Peak, Run, Status, Work
from bench.report.merge import Merged
from bench.report.terminal import print_report
from bench.report.text import lines, one_line
from tests.support.awkward_text import awkward_text
from tests.support.sample_runs import POCL, UNCOALESCED, case, forecast, run_of

SAXPY = case(
    "saxpy[n=1048576]",
    "slower",
    2.0,
    low=0.0019,
    high=0.0021,
    work=Work(bytes=2e7, flops=4e6),
    host_time=0.01,
)
PEAK = Peak(bandwidth=2e10, fp32=2e11)


def printed(*runs, width=80, terminal=False, encoding="utf-8", **options):
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding, newline="")
    print_report(
        Merged(runs),
        console=Console(file=file, width=width, force_terminal=terminal, color_system=None),
        **options,
    )
    return file.buffer.getvalue().decode(encoding)


def test_a_row_has_every_figure_on_one_line_of_a_log():
    [row] = [line for line in printed(run_of(SAXPY, peak=PEAK)).splitlines() if "saxpy" in line]
    assert re.split(r"\s{2,}", row.strip()) == [
        *("saxpy[n=1048576]", "1.00 ms", "2.00 ms", "±5.0%", "2.00× slower", "1.98× to 2.02×"),
        *("10.0", "2.00", "50% of memory peak", "5.00×"),
    ]


def test_a_narrow_terminal_keeps_the_verdict_and_says_what_it_left_out():
    text = printed(run_of(SAXPY, peak=PEAK), terminal=True)
    assert max(map(len, text.splitlines())) <= 80
    assert re.search(r"saxpy\[n=1048576\].*2\.00× slower", text)
    assert re.search("wider terminal.*GFLOP/s", text)


def test_only_a_kernel_without_a_check_is_called_unchecked():
    run = run_of(case("a", checked=False, workload="w"), case("b", workload="w"), case("c", checked=False))
    assert [line[0] for line in printed(run).splitlines() if "unchecked" in line] == ["a"]
    assert "unchecked" not in printed(run.replace(tool="go"))


def test_a_failure_has_its_whole_message_and_a_note_comes_once():
    log = "\n".join(f"line {number} " + "x" * 200 for number in range(300))
    noted = [case(f"k{number}", notes=("near the launch floor",)) for number in range(5)]
    text = printed(run_of(case("a", status=Status.ERROR, message=log), *noted))

    assert all(line in text for line in log.splitlines())
    assert text.count("near the launch floor") == 1
    assert "k0, k1, k2 and 2 more" in text


def test_a_short_history_is_said_once_in_place_of_each_range():
    history = {"method": Method.HISTORY, "trend": (0.001,), "low": 0.5, "high": 2.0}
    text = printed(run_of(*(case(name, "unclear", 1.001, comparison=history) for name in "ab")))
    assert (text.count("With 1 stored run"), text.count("×")) == (1, 0)


def test_a_failure_before_any_timing_names_no_machine():
    failed, _ = case("a", status=Status.ERROR, message="the build failed")
    assert printed(Run(results=(failed,))).startswith("Not timed")


def test_the_best_configuration_is_named():
    cases = [case(f"g{t}", value=t, benchmark="g", axes={"n": 8, "t": t}, workload="w") for t in (2, 1)]
    assert "Best of 2 for g[n=8]: t=1, 2.00× ahead" in printed(run_of(*cases))


def test_a_limit_keeps_the_rows_that_matter():
    text = printed(run_of(*(case(f"quiet{number}", "same", 1.0) for number in range(9)), SAXPY), limit=2)
    assert (text.count("saxpy"), text.count("quiet")) == (1, 1)
    assert "8 less important rows" in text


def test_a_forecast_has_its_own_table_with_its_causes_and_any_disagreement():
    slower = forecast("a", "slower", 4.2, gpu="a100", validated=False, causes=(UNCOALESCED,))
    assert printed(run_of(forecasts=(slower,))).splitlines() == [
        "Forecast for A100 (not measured, and its profile is not validated)",
        "Benchmark  Forecast           Interval",
        "a          about 4.2× slower  3.4× to 5.2×",
        "",
        "Why a is forecast to be slower on A100:",
        "  k/transpose.cl:14 reads 32 sectors a request, was 4",
    ]
    both = run_of(case("a", "same", 1.0), forecasts=(slower,)).replace(testbed=POCL)
    assert "disagree. a ran the same on CPU (PoCL), but is forecast to run slower on A100" in printed(both)


def test_findings_start_with_their_place_as_a_compilers_do_and_culprits_follow():
    finding = Finding(name="sum", kind=FindingKind.OUT_OF_BOUNDS, file="sum.cl", line=9, message="reads x[8]")
    run = run_of(findings=(finding,), culprits=(Culprit(name="sum", commit="d" * 40, ratio=1.05),))
    assert printed(run).splitlines() == [
        "sum.cl:9: out-of-bounds access: reads x[8] (in sum)",
        "sum became 5.0% slower in dddddddddddd",
    ]


def test_a_stream_that_cannot_show_our_signs_still_gets_the_table():
    assert "saxpy[n=1048576]" in printed(run_of(SAXPY), encoding="ascii")


@given(awkward_text)
def test_text_is_never_markup_or_an_escape(text):
    text = f"<{text}>"
    run = run_of(
        case(text, statistic=text), case("b", status=Status.ERROR, message=text), device=text, notes=(text,)
    )
    output = printed(run)

    assert output.count(one_line(text)) >= 2
    assert all(line.rstrip() in output for line in lines(text).split("\n"))
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", output)
