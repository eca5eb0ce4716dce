"""Which format a file has, or why it has none."""

from bench.errors import InputError
from bench.formats.harnesses import FORMATS, TOOLS
from bench.formats.kinds import Format, JsonFormat, has
from bench.formats.source import NOT_UTF8, Source


def own_documents(source: Source) -> list[object]:
    """What `--json` wrote."""
    return [document for document in source.documents if has(document, "version", "results")]


def recognise(source: Source, tool: str | None) -> tuple[str, Format]:
    found = _candidates(source, [tool] if tool else list(FORMATS))
    if len(found) == 1:
        return found[0]
    if found:
        names = " or ".join(name for name, _ in found)
        raise source.error(f"this could be {names}; say which with --tool, or the action's `tool` input")
    raise _unrecognised(source, tool)


def _candidates(source: Source, tools: list[str]) -> list[tuple[str, Format]]:
    return [(tool, form) for tool in tools for form in FORMATS.get(tool, ()) if form.recognises(source)]


def _unrecognised(source: Source, tool: str | None) -> InputError:
    text = source.text.lstrip()
    if not text:
        return source.error("the file is empty; did the harness write somewhere else?")
    if text.startswith("window.BENCHMARK_DATA") or any(has(top, "entries") for top in source.documents):
        return source.error("this is a history, not a result file; `kernelwatch history export` reads it")
    expected = FORMATS.get(tool or "", ())
    wanted = " or ".join(form.description for form in expected) or "what Kernelwatch's --json writes"
    if tool and (others := [name for name, _ in _candidates(source, list(FORMATS))]):
        return source.error(f"tool '{tool}' reads {wanted}, but this looks like {' or '.join(others)}")
    if source.broken_json and (not expected or any(isinstance(form, JsonFormat) for form in expected)):
        return source.broken_json
    if "\0" in text or text.startswith(NOT_UTF8):
        return source.error("this is not UTF-8 text; if it holds results, save it as UTF-8", 1)
    opening = text[:60].partition("\n")[0]
    choices = f"tool '{tool}' reads {wanted}" if tool else f"the known formats are {', '.join(TOOLS)}"
    return source.error(f"no benchmark results in this file, which begins {opening!r}; {choices}", 1)
