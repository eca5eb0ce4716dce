"""Keeping users' text as text: in a terminal, in Markdown and in a spreadsheet."""

import html
import re
from itertools import count
from urllib.parse import quote

# Controls, line separators, the marks that reorder a line, and halves of a surrogate pair.
_HIDDEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_PLAIN_WORD = re.compile(
    r"""[("']{0,2}[-+±]?[^\W_]+(?:[-+=/.,'(][^\W_]+)*[%×]?[)"']{0,2}[.,;:?]?|[-+=/×…→·]"""
)
_PIECE = re.compile(r"`([^`\s][^`]*+)`([.,;:]?)(?!\S)|\S++")
_LINKED_BY_GITHUB = re.compile(r"www\.|gh-\d", re.IGNORECASE)


def one_line(text: str) -> str:
    """Line breaks, terminal escapes and other invisible controls, spelled out as in a Python string."""
    return _HIDDEN.sub(lambda match: ascii(match[0])[1:-1], text)


def lines(text: str) -> str:
    """Like `one_line`, but a log keeps its layout."""
    return "\n".join(one_line(line.expandtabs()) for line in re.split("\r?\n", text.rstrip()))


def clip(text: str, limit: int) -> str:
    """At most `limit` characters. The middle goes, since names and logs differ most at their ends."""
    if len(text) <= limit:
        return text
    tail = limit // 3
    return f"{text[: limit - tail - 1]}…{text[len(text) - tail :]}"


def gist(message: str) -> str:
    """The start of a message, for a table's cell. A line that only announces a log gets its first error."""
    first, *log = message.strip().split("\n")
    if first.endswith(":") and log:
        first += " " + next((line for line in log if "error" in line.lower()), log[0]).strip()
    return clip(first, 200)


def code(text: str) -> str:
    """A Markdown code span: GitHub makes no mention, link, emoji or tag of what is inside one."""
    text = one_line(text) or " "
    runs = {len(run) for run in re.findall("`+", text)}
    fence = "`" * next(length for length in count(1) if length not in runs)
    padding = " " if text.strip(" ") and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def prose(text: str) -> str:
    """A sentence for the middle of a Markdown line. Any word that could be markup becomes a code span.

    So does a command between backticks, as a whole.
    """
    return " ".join(
        code(piece[1]) + piece[2] if piece[1] else _word(piece[0]) for piece in _PIECE.finditer(text)
    )


def _word(word: str) -> str:
    if _PLAIN_WORD.fullmatch(word) and not _LINKED_BY_GITHUB.search(word):
        return word
    return code(word[:-1]) + word[-1] if len(word) > 1 and word[-1] in ".,;:" else code(word)


def cell(markdown: str) -> str:
    """A table is split at its pipes before code spans are looked for."""
    return markdown.replace("|", r"\|")


def block(text: str) -> str:
    """A log as a Markdown block. Unlike a fence, an escaped <pre> cannot be closed from within."""
    return f"<pre>\n{html.escape(lines(text), quote=False)}\n</pre>"


def link_target(url: str) -> str:
    return quote(url, safe="/:?#&=%+,;@~", errors="backslashreplace")


def spreadsheet_text(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    return f"'{text}" if text.startswith(("\t", "\r")) or text.lstrip().startswith(tuple("=+-@")) else text
