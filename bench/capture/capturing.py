"""Run the user's program under the interceptor, and write a suite that replays the launches that matter."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from bench.backends.interceptor.library import Interceptor
from bench.backends.interceptor.records import Recording
from bench.capture.builds import Builds
from bench.capture.cases import CapturedCase, CaseMaker
from bench.capture.project import Project
from bench.capture.ranking import Candidate, rank
from bench.capture.rendering import render
from bench.capture.store import FOLDER, Store
from bench.destination import cannot_write
from bench.errors import InputError
from bench.measure.protocol import Fault
from bench.processes import Launcher, describe_exit

_SUITE = "kernelwatch.yml"
_LEAST_RECORDING_BYTES = 2**31
_RECORDED_FOR_EACH_STORED_BYTE = 20
_NOTHING_SEEN = (
    "the command launched no OpenCL kernel that could be seen. It must use an ICD loader (libOpenCL), "
    "and its children must keep the variables OCL_ICD_VENDORS and KERNELWATCH_*"
)


@dataclass
class Capture:
    suite: Path
    cases: list[CapturedCase] = field(default_factory=list)
    left_out: list[tuple[Candidate, str]] = field(default_factory=list)
    """Each with the reason."""
    data_bytes: int = 0


def capture_suite(command: Sequence[str], folder: Path, *, top: int, cap: int, force: bool) -> Capture:
    """Until the new suite is whole, an earlier one and its files stay as they are."""
    capture = Capture(folder / _SUITE)
    if os.path.lexists(capture.suite) and not force:
        raise InputError(f"{capture.suite} exists and is left as it is; use --force, or another --out")
    store = Store(folder.resolve(), cap)
    kept = store.entries()
    with Launcher().scratch() as scratch:
        recording = _record(command, scratch, cap)
        try:
            _draft_cases(capture, recording, store, scratch, top)
            used = _write(capture, command, store)
            kept = used if force else kept | used
        except OSError as error:
            raise cannot_write(folder, error) from None
        finally:
            store.keep_only(kept)
    return capture


def _record(command: Sequence[str], scratch: Path, cap: int) -> Recording:
    recording = Recording(scratch)
    wanted = max(_LEAST_RECORDING_BYTES, _RECORDED_FOR_EACH_STORED_BYTE * cap)
    room = min(wanted, shutil.disk_usage(scratch).free // 2)
    variables = Interceptor(scratch / "interceptor").variables(recording, os.environ, room)
    # From its cache pyopencl loads binaries, which have no source.
    environment = os.environ | variables | {"PYOPENCL_NO_CACHE": "1"}
    try:
        status = subprocess.call(command, env=environment)
    except OSError as error:
        raise InputError(f"{command[0]} could not be started: {error.strerror}") from None
    if status:
        raise InputError(
            f"the command ended with {describe_exit(status)}, so its outputs may be wrong, and no suite was "
            "written. To capture it all the same, run it as: sh -c 'COMMAND || true'"
        )
    return recording


def _draft_cases(capture: Capture, recording: Recording, store: Store, scratch: Path, top: int) -> None:
    if not (candidates := rank(recording.records())):
        raise InputError(_NOTHING_SEEN)
    chosen, rest = candidates[:top], candidates[top:]
    snapshots = [snapshot for one in chosen for size in one.sizes for snapshot in size.snapshots]
    builds = Builds(recording, snapshots, Project(Path.cwd(), store.suite_folder / FOLDER), store)
    with closing(CaseMaker(recording, builds, store, scratch)) as maker:
        for candidate in chosen:
            try:
                capture.cases.append(maker.case(candidate))
            except Fault as fault:
                capture.left_out.append((candidate, str(fault)))
    if not capture.cases:
        reasons = (f"{candidate.name}: {reason}" for candidate, reason in capture.left_out)
        raise InputError("\n".join(["no launch can be replayed, so no suite was written.", *reasons]))
    capture.left_out += [(candidate, f"it is not among the first {top}; raise --top") for candidate in rest]
    capture.data_bytes = sum(store.sizes.values())


def _write(capture: Capture, command: Sequence[str], store: Store) -> set[str]:
    """Returns the store's entries that the suite uses."""
    types = {name: fields for case in capture.cases for name, fields in case.draft.types.items()}
    text = render("templates/suite.yml.jinja", command=shlex.join(command), types=types, capture=capture)
    store.write(_SUITE, text.encode(errors="replace"))
    return {entry for entry in store.entries() if entry in text}
