"""A status badge for the project's README."""

from collections.abc import Sequence

from bench.site.index import Stream
from bench.site.page import render
from bench.site.storage import FOLDER

BADGE = f"{FOLDER}/badge.svg"
_LABEL_WIDTH = 80
_LETTER_WIDTH = 6.4
_PADDING = 12


def badge(streams: Sequence[Stream]) -> dict[str, bytes]:
    message, colour = _status(streams)
    text = round(len(message) * _LETTER_WIDTH)
    picture = render(
        "badge.svg",
        message=message,
        colour=colour,
        split=_LABEL_WIDTH,
        width=_LABEL_WIDTH + text + _PADDING,
        text_start=_LABEL_WIDTH + _PADDING // 2,
        text_width=text,
    )
    return {BADGE: picture.encode()}


def _status(streams: Sequence[Stream]) -> tuple[str, str]:
    if failing := sum(stream.failing for stream in streams):
        return f"{failing} failing", "#c62828"
    if slower := sum(stream.slower for stream in streams):
        return f"{slower} slower", "#b45309"
    return ("no regressions", "#1a7f37") if streams else ("no data", "#6e7781")
