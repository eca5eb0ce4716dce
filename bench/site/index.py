"""The files that say how every stream is doing: the one that a page loads first, and the badge."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

import msgspec

from bench.compact_json import UNREADABLE
from bench.history.files import Files
from bench.model import Record
from bench.site import SiteOptions
from bench.site.overview import DORMANT_AFTER_MS
from bench.site.page import render
from bench.site.storage import DATA, FOLDER, decode, encode

INDEX = f"{DATA}/index.js"
BADGE = f"{FOLDER}/badge.svg"
_LABEL_WIDTH = 80
_LETTER_WIDTH = 6.4
_PADDING = 12


class Pages(Record, frozen=True, omit_defaults=False):
    """How many files each of a stream's lists takes."""

    series: int = 0
    retired: int = 0
    cases: int = 0
    counters: int = 0
    """They far outnumber the measured series, and the first screen does not need them."""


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
    unconfirmed: int = 0
    devices: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return hashlib.sha256(json.dumps([self.suite, self.label]).encode()).hexdigest()[:12]

    @property
    def folder(self) -> str:
        return f"{DATA}/{self.id}"


class _Index(Record, frozen=True):
    streams: list[Stream]


def decode_index(found: Mapping[str, bytes]) -> list[Stream]:
    return decode(INDEX, found, _Index).streams


def encode_index(streams: Sequence[Stream], options: SiteOptions) -> dict[str, bytes]:
    awake = _active(streams)
    listed = [
        {"id": stream.id, "dormant": stream not in awake, **msgspec.structs.asdict(stream)}
        for stream in sorted(streams, key=lambda stream: (stream.suite, stream.label))
    ]
    return encode(INDEX, {"streams": listed, **asdict(options)}) | {BADGE: _badge(awake).encode()}


def options_of(files: Files) -> SiteOptions:
    """Those that the site was last drawn with, by whichever release."""
    script = files.read([INDEX]).get(INDEX, b"")
    try:
        return msgspec.json.decode(script[script.find(b"{") : script.rfind(b"}") + 1], type=SiteOptions)
    except UNREADABLE:
        return SiteOptions()


def _active(streams: Iterable[Stream]) -> list[Stream]:
    known = list(streams)
    newest = max((stream.measured for stream in known), default=0)
    return [stream for stream in known if newest - stream.measured < DORMANT_AFTER_MS]


def _badge(streams: Sequence[Stream]) -> str:
    message, colour = _status(streams)
    text = round(len(message) * _LETTER_WIDTH)
    return render(
        "badge.svg",
        message=message,
        colour=colour,
        split=_LABEL_WIDTH,
        width=_LABEL_WIDTH + text + _PADDING,
        text_start=_LABEL_WIDTH + _PADDING // 2,
        text_width=text,
    )


def _status(streams: Sequence[Stream]) -> tuple[str, str]:
    if failing := sum(stream.failing for stream in streams):
        return f"{failing} failing", "#c62828"
    if slower := sum(stream.slower for stream in streams):
        return f"{slower} slower", "#b45309"
    if unconfirmed := sum(stream.unconfirmed for stream in streams):
        return f"{unconfirmed} unconfirmed", "#8a6d00"
    return ("no regressions", "#1a7f37") if streams else ("no data", "#6e7781")
