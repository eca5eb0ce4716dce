"""The file that a page loads first: the streams, and how each is doing."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict

import msgspec

from bench.model import Record
from bench.site import SiteOptions
from bench.site.storage import DATA, as_records, decode, encode

INDEX = f"{DATA}/index.js"
_DORMANT_AFTER_MS = 90 * 24 * 3600 * 1000


class Pages(Record, frozen=True, omit_defaults=False):
    """How many files each of a stream's lists takes."""

    series: int = 0
    retired: int = 0
    cases: int = 0


class Stream(Record, frozen=True):
    """The runs of one suite under one testbed label."""

    suite: str
    label: str
    digest: str = ""
    pages: Pages = Pages()
    runs: int = 0
    measured: int = 0
    failing: int = 0
    slower: int = 0
    retired: int = 0

    @property
    def id(self) -> str:
        return hashlib.sha256(json.dumps([self.suite, self.label]).encode()).hexdigest()[:12]

    @property
    def folder(self) -> str:
        return f"{DATA}/{self.id}"


def decode_index(found: Mapping[str, bytes]) -> list[Stream]:
    return as_records(decode(INDEX, found).get("streams"), list[Stream], INDEX)


def encode_index(streams: list[Stream], options: SiteOptions) -> dict[str, bytes]:
    awake = {stream.id for stream in active(streams)}
    listed = [
        {"id": stream.id, "dormant": stream.id not in awake, **msgspec.structs.asdict(stream)}
        for stream in sorted(streams, key=lambda stream: (stream.suite, stream.label))
    ]
    return encode(INDEX, streams=listed, **asdict(options))


def active(streams: Iterable[Stream]) -> list[Stream]:
    """All but those that stopped reporting long before the others: their last state is no longer news."""
    known = list(streams)
    newest = max((stream.measured for stream in known), default=0)
    return [stream for stream in known if newest - stream.measured < _DORMANT_AFTER_MS]
