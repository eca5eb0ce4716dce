"""Updates the site. A rebuild is the same update, begun from nothing and fed every run."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from bench.history.files import Files, paths_under
from bench.model import Run
from bench.site import SiteOptions, page
from bench.site.index import INDEX, Stream, decode_index, encode_index
from bench.site.points import Column, column
from bench.site.storage import DATA, Draft, UnusableError
from bench.site.stream import Extension, outline_paths

log = logging.getLogger(__name__)

_BATCH_POINTS = 250_000
"""Bounds the memory that a rebuild or an import takes."""

Batch = dict[tuple[str, str], list[Column]]
"""New runs by suite and testbed label."""


def extend_or_rebuild(
    files: Files, added: Sequence[Run], everything: Callable[[], Iterable[Run]], options: SiteOptions
) -> None:
    draft = Draft(files)
    found = draft.read([INDEX, *page.PATHS])
    try:
        streams = decode_index(found)
        _require_folders(files, streams)
        _write_data(draft, streams, added, options)
    except UnusableError as error:
        if INDEX in found:
            log.warning("Making the charts anew from the stored runs: %s.", error)
        rebuild(files, everything(), options)
    else:
        page.write(draft, files, found)
        draft.save(files)


def rebuild(files: Files, runs: Iterable[Run], options: SiteOptions) -> None:
    draft = Draft()
    draft.remove(paths_under(files, DATA))
    _write_data(draft, [], runs, options)
    page.write(draft, files, files.read(page.PATHS))
    draft.save(files)


def _write_data(draft: Draft, known: Iterable[Stream], runs: Iterable[Run], options: SiteOptions) -> None:
    streams = {(stream.suite, stream.label): stream for stream in known}
    for batch in _batches(runs):
        touched = {key: streams.get(key) or Stream(suite=key[0], label=key[1]) for key in batch}
        # In git each read is a round trip, so ask for what all the streams need at once.
        draft.read(path for stream in touched.values() for path in outline_paths(stream))
        extensions = {key: Extension(draft, stream, batch[key]) for key, stream in touched.items()}
        draft.read(path for extension in extensions.values() for path in extension.needs())
        streams |= {key: extension.apply() for key, extension in extensions.items()}
    draft.write(encode_index(list(streams.values()), options))


def _batches(runs: Iterable[Run]) -> Iterator[Batch]:
    batch: Batch = defaultdict(list)
    points = 0
    for run in runs:
        batch[run.suite, run.testbed.label].append(column(run))
        points += len(run.results)
        if points >= _BATCH_POINTS:
            yield batch
            batch, points = defaultdict(list), 0
    yield batch


def _require_folders(files: Files, streams: Iterable[Stream]) -> None:
    if missing := {stream.id for stream in streams} - set(files.names(DATA)):
        raise UnusableError(f"{DATA}/{min(missing)} is missing")
