"""github-action-benchmark's history file: data.js, or the plain JSON of `external-data-json-path`."""

from bench.formats.datajs.file import PREFIX, DataJs, read_data_js

__all__ = ["PREFIX", "DataJs", "read_data_js"]
