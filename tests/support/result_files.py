"""Reading result files in tests."""

from pathlib import Path

from bench.formats import read_runs

SAMPLES = Path(__file__).parents[1] / "formats" / "samples"


def read_results(*paths, **options):
    """Every result in the files, by name and metric."""
    runs = read_runs([str(path) for path in paths], **options)
    return {result.key: result for run in runs for result in run.results}


def values(results, metric="time"):
    return {name: result.value for (name, its_metric), result in results.items() if its_metric == metric}


def statuses(results):
    """Of the cases that have no value."""
    return {name: result.status for (name, _), result in results.items() if result.status != "ok"}


def text_of(sample):
    return (SAMPLES / sample).read_text(encoding="utf-8")
