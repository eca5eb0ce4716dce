"""Makes the README's picture: the comment that `scripts/run` ends with, measured and forecast here.

It needs Chromium, and Debian's fonts-noto-color-emoji and fonts-liberation or their like.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import cmarkgfm  # type: ignore[import-untyped]
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
PAGE = """<!doctype html><style>{style}</style>
<article><header><b>github-actions</b> <span>bot</span> commented</header><main>{comment}</main></article>"""


def photograph(markdown: str, picture: Path) -> None:
    comment = cmarkgfm.github_flavored_markdown_to_html(markdown, cmarkgfm.Options.CMARK_OPT_UNSAFE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(device_scale_factor=2)
        page.set_content(PAGE.format(style=Path(__file__).with_suffix(".css").read_text(), comment=comment))
        page.locator("body").screenshot(path=picture)


@click.command(help=__doc__)
@click.option("--out", type=click.Path(path_type=Path), default=ROOT / "docs/images/comment.png")
def main(out: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([ROOT / "scripts/demo-change", folder, sys.executable, "-m", "bench"], check=True)
        photograph(Path(folder, "comment.md").read_text(encoding="utf-8"), out)


if __name__ == "__main__":
    main()
