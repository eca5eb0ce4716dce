import dataclasses
import re
from pathlib import Path

import pytest

from bench import model
from bench.errors import InputError
from bench.git.checkout import Checkout
from bench.model import Better, Comparison, Forecast, Method, Result, Shard, Verdict
from bench.rules import RuleFiles, Rules, idle_renames, load_rules, loosened, unmatched
from bench.rules.pattern import matches
from bench.stats.alerts import Thresholds, raise_alerts
from bench.stats.history import against_history
from bench.suite import schema
from tests.support.histories import history, noisy, stored
from tests.support.repositories import commit, write

SIZE = {"metric": "memory", "unit": "B"}


@pytest.fixture
def rules(tmp_path):
    def load(*lines):
        path = tmp_path / "kernelwatch.yml"
        path.write_text("rules:\n" + "".join(f"  - {{{line}}}\n" for line in lines))
        return load_rules(path, path.name)

    return load


def outcome(rules, value, past, thresholds=None, **fields):
    """The verdict, and whether it alerts and fails a job that has `fail-on-alert`."""
    *window, run = history([*past, value], **fields)
    run = against_history(rules.apply(run), window)
    [comparison] = raise_alerts(run, thresholds or Thresholds(fail_on_alert=True)).comparisons
    return comparison.verdict, comparison.alert, comparison.fails


@pytest.mark.parametrize(
    ("pattern", "name", "expected"),
    [
        ("BM_Parse/*", "BM_Parse/8/threads:2", True),
        ("BM_Parse", "BM_Parse/8", False),
        ("saxpy[n=4]", "saxpy[n=4]", True),
        ("saxpy[n=4]", "saxpyn", False),
        ("a.c", "abc", False),
        ("a?c", "a\nc", True),
        ("*a*a", "aaba", True),
        ("*a" * 40 + "*b", "a" * 5000, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_stars_and_question_marks_are_special(pattern, name, expected):
    assert matches(pattern, name) == expected


def test_rules_select_by_name_benchmark_metric_and_testbed_and_later_ones_win(rules):
    chosen = rules(
        "match: saxpy, tolerance: 5%, alert: false",
        "match: 'saxpy[n=8]', alert: true",
        "metric: mem*, tolerance: 20%",
        "testbed: '*H100*', tolerance: 0.5%",
    )
    results = [Result(name=name, value=1) for name in ("saxpy[n=4]", "saxpy[n=8]", "saxpy2")]
    run = stored(*results, Result(name="saxpy2", value=1, **SIZE))
    settings = [(result.tolerance, result.muted) for result in chosen.apply(run).results]
    assert settings == [(0.05, True), (0.05, False), (0.01, False), (0.2, False)]
    on_gpu = chosen.apply(run.replace(testbed=model.Testbed(facts={"device": "NVIDIA H100"})))
    assert {result.tolerance for result in on_gpu.results} == {0.005}


@pytest.mark.parametrize(
    ("rule", "value", "expected"),
    [
        ("match: other, alert: false", 2, ("slower", True, True)),
        ("alert: false", 2, ("slower", False, False)),
        ("tolerance: 150%", 2, ("same", False, False)),
        ("alert-threshold: 300%", 2, ("slower", False, False)),
        ("fail-threshold: 300%", 2, ("slower", True, False)),
        ("better: higher", 2, ("faster", False, False)),
        ("alert-on-improvement: true", 0.5, ("faster", True, True)),
        ("alert-on-improvement: true, alert-threshold: 300%", 0.5, ("faster", False, False)),
        ("limit: 900 ms", 1, ("unclear", True, True)),
        ("limit: 1 s", 1, ("unclear", False, False)),
        ("limit: 1.5, better: higher", 1, ("unclear", True, True)),
        ("limit: 0.5 B", 1, ("unclear", False, False)),
    ],
)
def test_each_setting_reaches_the_verdict_and_the_gate(rules, rule, value, expected):
    assert outcome(rules(rule), value, noisy(20)) == expected


def test_a_tolerance_also_holds_against_the_jobs_threshold(rules):
    assert outcome(rules("tolerance: 60%"), 1.5, noisy(20), Thresholds(1.2))[1] is False
    assert outcome(rules("tolerance: 40%"), 1.5, noisy(20), Thresholds(1.2))[1] is True


def test_a_rule_fails_no_job_that_has_no_gate(rules):
    chosen = rules("limit: 1 ms, fail-threshold: 110%")
    assert outcome(chosen, 2, noisy(20), Thresholds()) == ("slower", True, False)


def test_a_limit_needs_no_baseline_and_no_known_direction(rules):
    run = stored(Result(name="k", value=2_000_001, better=Better.UNKNOWN, **SIZE))
    [comparison] = raise_alerts(rules("limit: 2 MB").apply(run), Thresholds(fail_on_alert=True)).comparisons
    assert comparison.fails


@pytest.mark.parametrize(("value", "verdict"), [(1_000_001, "slower"), (10**6, "same"), (999_999, "faster")])
def test_any_change_of_an_exact_result_is_real(rules, value, verdict):
    assert outcome(rules("exact: true"), value, [2 * 10**6, 10**6], **SIZE)[0] == verdict


def test_an_ignored_result_is_left_out_and_not_called_removed(rules):
    other, forecast = Result(name="j", value=1), Forecast(name="k", gpu="h100", verdict=Verdict.SLOWER)
    chosen = rules("match: k, ignore: true")
    run = chosen.apply(stored(9.0, other, forecasts=(forecast,)))
    assert (run.results, run.forecasts, run.ignored) == ((other,), (), (("k", "time"),))
    assert chosen.apply(run) == run
    assert [one.name for one in against_history(run, [stored(1.0, other)]).comparisons] == ["j"]


@pytest.mark.parametrize(
    ("rule", "name", "former"),
    [
        ("match: 'parse/*/*', renamed-from: 'BM_Parse<*>/*'", "parse/int/8", "BM_Parse<int>/8"),
        ("match: axpy, renamed-from: saxpy", "axpy[n=4]", "saxpy[n=4]"),
    ],
)
def test_a_renamed_result_that_got_slower_is_found(rules, rule, name, former):
    run = rules(rule).apply(stored(Result(name=name, value=3)))
    [comparison] = against_history(run, history(noisy(10), name=former)).comparisons
    assert comparison.verdict == "slower"


def test_an_accepted_commit_alerts_but_does_not_fail(rules):
    assert outcome(rules("accept: abcdef0"), 2, noisy(20)) == ("slower", True, True)
    run = against_history(rules("accept: abcdef0").apply(stored(2.0, sha="abcdef012")), history(noisy(20)))
    [comparison] = raise_alerts(run, Thresholds(fail_on_alert=True)).comparisons
    assert (comparison.alert, comparison.fails) == (True, False)


@pytest.mark.parametrize(
    ("rule", "verdict", "ratio"),
    [
        ("tolerance: 2%", "slower", 1.05),
        ("tolerance: 10%", "same", 1.05),
        ("better: higher", "faster", 1 / 1.05),
    ],
)
def test_a_stored_paired_verdict_follows_todays_rules(rules, rule, verdict, ratio):
    paired = Comparison(
        name="k", method=Method.PAIRED, verdict=Verdict.SLOWER, ratio=1.05, low=1.04, high=1.06
    )
    chosen = rules(rule)
    [comparison] = chosen.apply(chosen.apply(stored(1.0, comparisons=(paired,)))).comparisons
    assert (comparison.verdict, comparison.ratio) == (verdict, ratio)
    assert comparison.low < ratio < comparison.high


@pytest.mark.parametrize(("tolerance", "verdict"), [("5%", "slower"), ("20%", "same")])
def test_a_tolerance_holds_for_a_forecast_too(rules, tolerance, verdict):
    forecast = Forecast(name="k", gpu="h100", verdict=Verdict.SLOWER, ratio=1.1, low=1.05, high=1.15)
    [adjusted] = rules(f"tolerance: {tolerance}").apply(model.Run(forecasts=(forecast,))).forecasts
    assert adjusted.verdict == verdict


def test_a_rule_that_does_nothing_is_named_unless_a_part_of_the_suite_is_missing(rules):
    chosen = rules(
        "match: k, alert: false", "match: gone, alert: false", "limit: 2 MB", "match: j, ignore: true"
    )
    run = chosen.apply(stored(1.0, Result(name="j", metric="wall", value=1)))
    assert unmatched(chosen, [run]) == [
        "kernelwatch.yml:3: the rule for 'gone' matches nothing.",
        "kernelwatch.yml:4: the limit is in B, but k is in s.",
    ]
    for part in ({"partial": True}, {"shard": Shard(index=1, total=2)}):
        assert unmatched(chosen, [run.replace(**part)]) == []


@pytest.mark.parametrize(
    ("selector", "hint"),
    [
        ("match: Binary size", "there is 'app/binary size'"),
        ("match: app/binary sise", "there is 'app/binary size'"),
        ("metric: size", "the metrics are memory"),
    ],
)
def test_the_warning_says_what_may_have_been_meant(rules, selector, hint):
    run = stored(Result(name="app/binary size", value=1, **SIZE))
    [warning] = unmatched(rules(f"{selector}, exact: true"), [run])
    assert warning.endswith(f"matches nothing; {hint}.")


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("exact: false", "alert: false", "muted"),
        ("exact: false", "ignore: true", "ignored"),
        ("tolerance: 2%", "tolerance: 5%", "tolerance 5%, was 2%"),
        ("exact: true", "exact: false", "no longer exact"),
        ("exact: false", "alert-threshold: 200%", "alert-threshold 200%, was 150%"),
        ("limit: 2 MB", "limit: 3 MB", "limit 3,000,000 B, was 2,000,000 B"),
        ("limit: 2 MB", "match: other, limit: 2 MB", "no limit any more"),
        ("exact: false", "better: higher", "higher is now better"),
        ("exact: false", "fail-threshold: 200%", "fail-threshold 200%, was 150%"),
        ("exact: false", "fail-threshold: 120%", None),
        ("tolerance: 5%", "tolerance: 2%", None),
        ("alert: false", "alert: true", None),
        ("exact: false", "alert-threshold: 120%, limit: 1 MB, exact: true", None),
        ("match: 'k*', alert: false", "match: k, alert: false", None),
    ],
)
def test_only_a_change_that_lets_more_pass_is_shown(rules, before, after, said):
    base, head = rules(before), rules(after)
    run = head.apply(stored(Result(name="k", value=1, unit="B")))
    expected = [f"This change loosens the rules for k: {said}."] if said else []
    assert loosened(base, head, [run], Thresholds(alert=1.5)) == expected


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("match: k", "sets nothing"),
        ("tolerence: 5%", "did you mean 'tolerance'"),
        ("mute: true", "alert: false"),
        ("tolerance: 5", "a percentage"),
        ("alert-threshold: 1.5", "such as 150%"),
        ("limit: large", "such as 2 MB"),
        ("limit: '1,5 MB'", "such as 2 MB"),
        ("limit: .inf", "such as 2 MB"),
        ("limit: true", "such as 2 MB"),
        ("better: up", "'lower' or 'higher'"),
        ("match: a, renamed-from: 'b*'", "one . for each"),
        ("accept: main", "hash"),
        ("accept: 1234567", "in quotes"),
    ],
)
def test_a_mistake_is_named_with_its_line(rules, rule, message):
    with pytest.raises(InputError, match=rf"kernelwatch.yml:3: .*{message}"):
        rules("alert: true", rule)


@pytest.mark.parametrize("text", ["", "rules:\n", "benchmarks: {k: {nonsense: 1}}\n"])
def test_a_file_without_rules_has_none(tmp_path, text):
    (path := tmp_path / "kernelwatch.yml").write_text(text)
    assert not load_rules(path)


def test_another_commits_rules_are_read_without_its_tree(tmp_path):
    root = tmp_path / "repository"
    texts = [None, "rules: [{alert: false}]", "rules: ["]
    shas = [commit(root, {"ci/rules.yml": text} if text else {}) for text in texts]
    with Checkout(root) as checkout:
        absent, present, broken = (
            RuleFiles(root / "ci/rules.yml").read_commit(checkout, sha) for sha in shas
        )
    assert (absent, present.settings("k", "time"), broken) == (Rules(), {"muted": True}, None)


def test_a_suites_rules_go_on_top_of_the_shared_ones_in_both_commits(tmp_path, monkeypatch):
    files = {
        "kernelwatch.yml": "rules: [{match: a, alert: false}, {match: b, tolerance: 5%}]",
        "gpu.yml": "rules: [{match: b, tolerance: 2%}]\nbenchmarks: {b: {command: x}}",
    }
    sha = commit(tmp_path, files)
    monkeypatch.chdir(tmp_path)
    with Checkout(tmp_path) as checkout:
        both = RuleFiles(suite="gpu.yml").read(), RuleFiles(suite="gpu.yml").read_commit(checkout, sha)
    for found in both:
        assert [found.settings(name, "time") for name in "ab"] == [{"muted": True}, {"tolerance": 0.02}]


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        ("app: {}", "app: {alert: false}", "muted"),
        ("app: {tolerance: 2%}", "app: {tolerance: 50%}", "tolerance 50%, was 2%"),
        ("old: {}", "app: {renamed-from: old, alert: false}", "muted"),
        ("old: {alert: false}", "app: {renamed-from: old, alert: false}", None),
        ("app: {renamed-from: old}", "app: {renamed-from: old, alert: false}", "muted"),
        ("other: {}", "app: {alert: false}", None),
    ],
)
@pytest.mark.parametrize("name", ["app", "app[n=4]", "app[n=4]/sort/8"])
def test_a_benchmark_that_loosens_its_own_settings_is_shown_unless_it_is_new(
    tmp_path, before, after, said, name
):
    write(tmp_path, {"base.yml": f"benchmarks: {{{before}}}", "head.yml": f"benchmarks: {{{after}}}"})
    base, head = (RuleFiles(suite=str(tmp_path / file)).read() for file in ("base.yml", "head.yml"))
    expected = [f"This change loosens the rules for {name}: {said}."] if said else []
    assert loosened(base, head, [stored(Result(name=name, value=1))], Thresholds()) == expected


def test_a_rename_does_not_shed_a_limit_unseen(rules):
    base = rules("tolerance: 2%", "match: old, limit: 2 MB")
    head = rules("tolerance: 2%", "match: k, renamed-from: old")
    run = head.apply(stored(Result(name="k", value=1, unit="B")))
    assert loosened(base, head, [run], Thresholds()) == [
        "This change loosens the rules for k: no limit any more."
    ]


@pytest.mark.parametrize(("former", "warnings"), [("old", 0), ("odl", 1)])
def test_a_rename_from_nothing_gets_a_warning(rules, former, warnings):
    renaming = rules(f"match: k, renamed-from: {former}")
    [old, new] = history([1, 1])
    judged = against_history(renaming.apply(new), [old.replace(results=(Result(name="old", value=1),))])
    assert ["was 'odl'" in one and "Gone: old" in one for one in idle_renames(renaming, judged)] == [
        True
    ] * warnings


@pytest.mark.parametrize(
    ("rule", "fails"),
    [
        ("exact: true", True),
        ("exact: true, tolerance: 5%", False),
        ("exact: true, alert-threshold: 110%", False),
    ],
)
def test_the_jobs_thresholds_do_not_blunt_an_exact_rule(rules, rule, fails):
    job = Thresholds(alert=1.5, fail=2, fail_on_alert=True)
    assert outcome(rules(rule), 1030, [1000] * 3, job, **SIZE)[1:] == (fails, fails)


def test_the_reference_has_a_row_for_each_key_and_the_how_to_has_valid_examples(tmp_path):
    docs = Path(__file__).parents[2] / "docs"
    listed = re.findall(r"^\| `([a-z-]+)` \|", (docs / "reference/rules.md").read_text("utf-8"), re.MULTILINE)
    assert listed == [schema.key_of(field.name) for field in dataclasses.fields(schema.Rule)]
    examples = re.findall(r"```yaml\n(.*?)```", (docs / "how-to/rules.md").read_text("utf-8"), re.DOTALL)
    (path := tmp_path / "kernelwatch.yml").write_text("rules:\n" + "".join(examples).replace("rules:\n", ""))
    assert len(load_rules(path).rules) == "".join(examples).count("- {") > 0
