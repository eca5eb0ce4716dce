"""Makes a Python program import its own side's code, wherever an editable install points.

Both sides get it on their PYTHONPATH, so that both pay the same for it. It runs in the user's Python,
which may be as old as 3.8, and it imports little, since its start is part of what is timed.
"""

# ruff: noqa: B905, PTH100, PTH110, PTH113, PTH119, PTH120, PTH123, PTH207
from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType


class OwnTreeFinder:
    def __init__(self, own: str, other: str, report: str | None) -> None:
        self.own, self.other, self.report = own, other, report
        prefixes = {os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)}
        self.tools = tuple(prefix + os.sep for prefix in prefixes if prefix.startswith(other + os.sep))
        self.copies = self.installed_copies() if report else set()

    def twin(self, path: str) -> str | None:
        """The place in our tree of a path in the other's. An environment there serves both sides."""
        real = os.path.realpath(path) + os.sep
        if not real.startswith(self.other + os.sep) or real.startswith(self.tools) or "site-packages" in real:
            return None
        return self.own + real[len(self.other) : -1]

    def turned(self, folders: Sequence[str]) -> list[str]:
        twins = map(self.twin, folders)
        return [twin if twin and os.path.exists(twin) else folder for folder, twin in zip(folders, twins)]

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        finders = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in finders if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if not spec:
            return None
        if not spec.has_location or not spec.origin:
            namespace = list(spec.submodule_search_locations or [])
            if any(map(self.twin, namespace)):
                spec.submodule_search_locations = self.turned(namespace)
            return spec
        if self.report and spec.origin in self.copies:
            with open(self.report, "w", encoding="utf-8") as report:
                report.write(name.partition(".")[0])
        twin = self.twin(spec.origin)
        return self.own_spec(name, twin) if twin else spec

    def own_spec(self, name: str, file: str) -> ModuleSpec:
        from importlib.util import spec_from_file_location

        # A package on one side may be a single module on the other.
        folder = os.path.dirname(file)
        parent = os.path.dirname(folder) if os.path.basename(file).startswith("__init__.") else folder
        spec = spec_from_file_location(name, file) if os.path.isfile(file) else None
        if spec := spec or PathFinder.find_spec(name, [parent]):
            return spec
        raise ModuleNotFoundError(f"No module named '{name}' in this side's tree", name=name)

    def installed_copies(self) -> set[str]:
        """The files that a plain `pip install` made from the other tree, which can't be redirected."""
        from glob import escape, glob

        notes = [note for entry in sys.path for note in glob(f"{escape(entry)}/*.dist-info/direct_url.json")]
        return {file for note in notes for file in self.copied_files(os.path.dirname(note))}

    def copied_files(self, metadata: str) -> list[str]:
        import json
        from importlib.metadata import Distribution
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        distribution = Distribution.at(metadata)
        source = json.loads(distribution.read_text("direct_url.json") or "{}")
        url, editable = urlsplit(source.get("url", "")), source.get("dir_info", {}).get("editable")
        if editable or url.scheme != "file" or not self.twin(url2pathname(url.path)):
            return []
        return [str(file.locate()) for file in distribution.files or []]


def install() -> None:
    own, other = os.environ["KERNELWATCH_TREE"], os.environ["KERNELWATCH_OTHER_TREE"]
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != here]
    finder = OwnTreeFinder(own, other, os.environ.get("KERNELWATCH_COPY_REPORT"))
    sys.path[:] = finder.turned(sys.path)
    sys.meta_path.insert(0, finder)

    # This file hides the installation's own.
    if hidden := finder.find_spec("sitecustomize"):
        from importlib.util import module_from_spec

        sys.modules["sitecustomize"] = module = module_from_spec(hidden)
        if hidden.loader:
            hidden.loader.exec_module(module)


if __name__ == "sitecustomize":
    install()
