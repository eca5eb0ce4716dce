GATE = {"fail-on-alert": "true"}


def rules(*lines):
    return {"kernelwatch.yml": "rules:\n" + "".join(f"  - {{{line}}}\n" for line in lines)}


def test_a_harnesss_results_obey_the_rules_and_a_loosened_one_is_shown(
    project, github, propose, report_times
):
    kept = ("match: flaky, alert: false", "match: warm-up, ignore: true")
    push = project.push(rules(*kept, "match: scan, limit: 6 ms"))
    assert report_times(push, {"sort": 10, "scan": 5, "flaky": 1, "warm-up": 1}, GATE).status == 0
    [stored] = project.stored()
    assert [(one.name, one.muted) for one in stored.results] == [
        ("sort", False),
        ("scan", False),
        ("flaky", True),
    ]

    changed = ("match: scan, limit: 7 ms", "match: order, renamed-from: sort", "match: gone, alert: false")
    ended = report_times(
        propose(rules(*kept, *changed)), {"order": 30, "scan": 8, "flaky": 9, "warm-up": 9}, GATE
    )

    assert ended.status == 1
    assert {name: one.get("fails", False) for name, one in ended.comparisons.items()} == {
        "order": True,
        "scan": True,
        "flaky": False,
    }
    [comment] = github.comments
    assert "limit 0.007 s, was 0.006 s" in comment["body"]
    assert "the rule for 'gone' matches nothing" in comment["body"]
