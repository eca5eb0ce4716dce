"""Which formats a file has, or why it has none."""

from bench.errors import InputError
from bench.formats.harnesses import FORMATS, LAST_RESORT, RECOGNISED, TOOLS
from bench.formats.kinds import CsvFormat, Format, JsonFormat, has
from bench.formats.source import NOT_UTF8, Source
from bench.formats.table import MAX_HEADER


def own_documents(source: Source) -> list[object]:
    """What `--json` wrote. asv's files have the same two keys."""
    return [
        each for each in source.documents if has(each, "version", "results") and "commit_hash" not in each
    ]


def recognise(source: Source, tool: str | None) -> dict[str, Format]:
    """By tool. One log may hold the output of several harnesses."""
    first_line = Source(source.text[:MAX_HEADER].partition("\n")[0].encode(), source.origin)
    # A file that opens with a table's header is that table, and may be far too long to search for the rest.
    tables: dict[str, Format] = {
        name: form for name, form in _found_in(first_line).items() if isinstance(form, CsvFormat)
    }
    found = tables if tables and LAST_RESORT not in tables else _found_in(source)
    if tool:
        found = _chosen(tool, found, source)
    if not found:
        raise _unrecognised(source, tool, [])
    if rivals := _rivals(found, source):
        raise source.error(
            f"this could be {' or '.join(rivals)}; say which with --tool, or the action's `tool` input"
        )
    return found


def _found_in(source: Source) -> dict[str, Format]:
    found: dict[str, Format] = {}
    for name in sorted(RECOGNISED, key=lambda name: name == LAST_RESORT):
        if not (found and name == LAST_RESORT) and (form := _first_of(RECOGNISED[name], source)):
            found[name] = form
    return found


def _first_of(forms: tuple[Format, ...], source: Source) -> Format | None:
    """A harness that writes two of its formats says the same in both."""
    return next((form for form in forms if form.recognises(source)), None)


def _chosen(tool: str, found: dict[str, Format], source: Source) -> dict[str, Format]:
    forms = FORMATS.get(tool, ())
    chosen = {name: form for name, form in found.items() if form in forms}
    if not chosen and (form := _first_of(forms, source)):
        return {tool: form}
    others = [name for name in found if name not in chosen]
    if not chosen:
        raise _unrecognised(source, tool, others)
    if others:
        source.note(f"what {' and '.join(others)} wrote was left out, since the tool is '{tool}'")
    return chosen


def _rivals(found: dict[str, Format], source: Source) -> list[str]:
    """The tools that claim the same table or document."""
    parsers = {name: form for name, form in found.items() if isinstance(form, JsonFormat)}
    claims = [[name for name, form in found.items() if isinstance(form, CsvFormat)]]
    claims += ([name for name, form in parsers.items() if form.matches(each)] for each in source.documents)
    return next((names for names in claims if len(names) > 1), [])


def _unrecognised(source: Source, tool: str | None, others: list[str]) -> InputError:
    text = source.text.lstrip()
    if not text:
        return source.error("the file is empty; did the harness write somewhere else?")
    if text.startswith("window.BENCHMARK_DATA") or any(has(top, "entries") for top in source.documents):
        return source.error("this is a history, not a result file; `kernelwatch history export` reads it")
    expected = FORMATS.get(tool or "", ())
    wanted = " or ".join(form.description for form in expected) or "what Kernelwatch's --json writes"
    if others:
        return source.error(f"tool '{tool}' reads {wanted}, but this looks like {' or '.join(others)}")
    if source.broken_json and (not expected or any(isinstance(form, JsonFormat) for form in expected)):
        return source.broken_json
    if "\0" in text or text.startswith(NOT_UTF8):
        return source.error("this is not UTF-8 text; if it holds results, save it as UTF-8", 1)
    opening = text[:60].partition("\n")[0]
    choices = f"tool '{tool}' reads {wanted}" if tool else f"the known formats are {', '.join(TOOLS)}"
    return source.error(f"no benchmark results in this file, which begins {opening!r}; {choices}", 1)
