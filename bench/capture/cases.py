"""A case for each candidate, drafted by a worker on the device that the program used."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from bench.backends.interceptor.records import Recording, as_written
from bench.backends.kernel.backend import device_target
from bench.backends.opencl.backend import find_devices
from bench.capture.builds import Build, Builds
from bench.capture.drafting import Draft, MakeDraft
from bench.capture.ranking import Candidate, Size
from bench.capture.store import Store
from bench.measure.backend import Context
from bench.measure.protocol import Fault
from bench.measure.selection import select
from bench.measure.workers import WorkerError, Workers
from bench.processes import Launcher

_SIZES_TRIED = 3
_PROBLEMS = {
    "full": "its buffers did not fit in the recording; capture a smaller input, or raise --max-data",
    "gated": "it was launched while a user event was unset, and waiting for it could have hung the program",
    "unreadable": "its buffers could not be read back from the device",
    "unwritable": "its buffers could not be written to the temporary folder",
}
_NO_SOURCE = "its program was linked, or loaded as a binary; switch off the program's own cache of binaries"


@dataclass(frozen=True)
class CapturedCase:
    candidate: Candidate
    draft: Draft
    follows_edits: bool
    """Whether the kernel's code is read from the project's own files."""
    notes: list[str]


class CaseMaker:
    def __init__(self, recording: Recording, builds: Builds, store: Store, scratch: Path) -> None:
        self._recording = recording
        self._builds = builds
        self._store = store
        self._scratch = scratch
        self._devices = find_devices(Launcher(), scratch)
        self._workers: dict[str, Workers] = {}
        self._life = ExitStack()

    def close(self) -> None:
        self._life.close()

    def case(self, candidate: Candidate) -> CapturedCase:
        """Where the size with the most time can't be had, another may. Raises the first one's Fault."""
        faults = []
        for size in candidate.sizes[:_SIZES_TRIED]:
            try:
                case = self._case(candidate, size)
            except Fault as fault:
                faults.append(fault)
                continue
            case.notes.extend(f"it replays a lesser launch, since {fault.summary}" for fault in faults[:1])
            return case
        raise faults[0] if faults else Fault("none of its launches was recorded whole")

    def _case(self, candidate: Candidate, size: Size) -> CapturedCase:
        changed = {snapshot: self._recording.changed(snapshot) for snapshot in size.snapshots}
        snapshot = min(changed, key=lambda one: (bool(one.problem), not changed[one], size.unlikeness(one)))
        if snapshot.problem:
            raise Fault(_PROBLEMS[snapshot.problem])
        if not self._recording.text(snapshot.source).strip():
            raise Fault(_NO_SOURCE)
        build, written = self._builds.of(snapshot), frozenset[int]().union(*changed.values())
        draft = self._draft(MakeDraft(self._recording, snapshot, build.keys, self._store, written))
        self._store.sizes = draft.sizes
        is_copy = build.copies(as_written(snapshot.kernel))
        return CapturedCase(
            candidate, draft, not is_copy, _about_copies(build, is_copy) + build.notes + draft.notes
        )

    def _draft(self, request: MakeDraft) -> Draft:
        workers = self._workers_on(self._recording.text(request.snapshot.device).strip())
        try:
            return workers.ask(request, Draft)
        except WorkerError as error:
            # Zeros in place of its data may have led the kernel astray.
            if request.written is not None and (error.crashed or error.failure.status == "timeout"):
                return self._draft(replace(request, written=None))
            raise Fault(str(error)) from None

    def _workers_on(self, name: str) -> Workers:
        if name not in self._workers:
            present = self._devices.devices
            device = (
                next((one for one in present if one.name == name), None) or select(None, self._devices)[0][0]
            )
            context = Context(self._scratch, target=device_target("opencl", device, present, ""))
            self._workers[name] = self._life.enter_context(Workers(context))
        return self._workers[name]


def _about_copies(build: Build, is_copy: bool) -> list[str]:
    if is_copy:
        return [
            "its source matches no file of the project, so it is a copy, and later edits will not be seen; "
            "point `source` at the right file, or use `trace: true`"
        ]
    lines = len(build.copied.splitlines())
    counted = "1 line of its source is" if lines == 1 else f"{lines} lines of its source are"
    return (
        [f"{counted} in no file of the project, and so copied; edits won't reach the copy"] if lines else []
    )
