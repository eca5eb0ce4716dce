"""github-action-benchmark's history file: taking it in, and keeping it up to date."""

from bench.formats.datajs.read import PREFIX, Document, parse_data_js, read_data_js, runs_in
from bench.formats.datajs.render import render_data_js

__all__ = ["PREFIX", "Document", "parse_data_js", "read_data_js", "render_data_js", "runs_in"]
