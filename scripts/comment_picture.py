"""Makes the README's picture of a comment, from real measurements of the example suite on this machine."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import cmarkgfm  # type: ignore[import-untyped]
from playwright.sync_api import sync_playwright

from bench.document import read_document
from bench.model import Run
from bench.report.comment import Context, render
from bench.report.merge import Merged
from bench.stats.alerts import Thresholds, raise_alerts
from bench.stats.history import against_history

ROOT = Path(__file__).resolve().parents[1]
REPOSITORY = "https://github.com/OWNER/kernelwatch"

# The pull request: one edit that hurts, and one that helps.
EDITS = {
    "saxpy.cl": ("get_global_id(0);", "get_global_id(0) ^ 1;"),
    "sum.cl": (
        "i++)\n        total += mine[i];",
        "i += 4)\n        total += (mine[i] + mine[i + 1]) + (mine[i + 2] + mine[i + 3]);",
    ),
}
PAGE = """<!doctype html><style>{style}</style>
<article><header><b>github-actions</b> <span>bot</span> commented</header><main>{comment}</main></article>"""


def git(project: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=Kernelwatch", "-c", "user.email=kernelwatch@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=project, check=True, capture_output=True)


def kernelwatch(project: Path, *arguments: str) -> Run:
    results = project.parent / "results.json"
    subprocess.run([sys.executable, "-m", "bench", *arguments, "--json", results], cwd=project, check=True)
    [run] = read_document(results)
    return run


def edit(path: Path, old: str, new: str) -> None:
    if old not in (text := path.read_text()):
        raise click.ClickException(f"{path.name} no longer has what this script edits: {old}")
    path.write_text(text.replace(old, new))


def measure(project: Path, earlier_runs: int) -> Run:
    shutil.copytree(ROOT / "examples", project)
    # One size well past the cache, to show a share of the device's peak.
    edit(project / "kernelwatch.yml", "2**22", "2**24")
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "--message", "Add the kernels")
    history = [kernelwatch(project, "run") for _ in range(earlier_runs)]

    for name, (old, new) in EDITS.items():
        edit(project / "kernels" / name, old, new)
    run = kernelwatch(project, "compare", "--base", "HEAD")
    stored = [old.replace(commit=run.base) for old in history]
    return raise_alerts(against_history(run, stored), Thresholds())


def photograph(markdown: str, picture: Path) -> None:
    comment = cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=2)
        page.set_content(PAGE.format(style=Path(__file__).with_suffix(".css").read_text(), comment=comment))
        page.locator("body").screenshot(path=picture)


@click.command(help=__doc__)
@click.option("--out", type=click.Path(path_type=Path), default=ROOT / "docs/images/comment.png")
@click.option(
    "--earlier-runs", default=9, show_default=True, help="Runs of the base, for the history column."
)
def main(out: Path, earlier_runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        run = measure(Path(folder) / "project", earlier_runs)
    context = Context(
        repository_url=REPOSITORY,
        site_url="https://OWNER.github.io/kernelwatch/dev/bench",
        run_url=f"{REPOSITORY}/actions",
    )
    photograph(render(Merged((run,)), context), out)


if __name__ == "__main__":
    main()
