"""Kernelwatch's public surface as a set of lines, so that a later release can be held against an earlier."""

import inspect
import json
from pathlib import Path

import click
import msgspec
import yaml

from bench import model
from bench.backends.kernel.host import Host
from bench.cli import main
from bench.report.templating import FILTERS

ROOT = Path(__file__).parents[2]


def commands(command=main, path="kernelwatch"):
    yield f"command {path}"
    for parameter in command.params:
        default = parameter.to_info_dict()["default"]
        shown = f" = {default}" if isinstance(default, str | int | Path) else ""
        if isinstance(parameter, click.Argument):
            place = [one for one in command.params if isinstance(one, click.Argument)].index(parameter)
            yield f"argument {path} {place}{shown}"
            continue
        for flag in (*parameter.opts, *parameter.secondary_opts):
            yield f"option {path} {flag}{'' if parameter.is_flag else ' VALUE'}{shown}"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def actions():
    for file in ("action.yml", "host/action.yml"):
        action = yaml.safe_load((ROOT / file).read_text())
        for name, declared in action["inputs"].items():
            yield f"input {file} {name} = {declared.get('default', '')}".rstrip()
        yield from (f"output {file} {name}" for name in action["outputs"])


def suite_keys():
    schema = json.loads((ROOT / "kernelwatch.schema.json").read_text())
    for name, part in {"Suite": schema, **schema["$defs"]}.items():
        yield from (f"suite {name} {key}" for key in part.get("properties", ()))


def records():
    kinds = (model.Run, model.Result, model.Comparison, model.Testbed, model.Commit, model.Work, model.Peak)
    for kind in (*kinds, model.Baseline, model.Shard):
        for field in msgspec.structs.fields(kind):
            plain = isinstance(field.default, str | int | float)
            yield f"field {kind.__name__} {field.name}" + (f" = {field.default}".rstrip() if plain else "")
    for kind in (model.Status, model.Better, model.Method, model.Verdict):
        yield from (f"value {kind.__name__} {member}" for member in kind)


def hooks():
    for name, method in inspect.getmembers(Host, inspect.isfunction):
        if not name.startswith("_"):
            parameters = list(inspect.signature(method).parameters.values())[1:]
            for place, parameter in enumerate(parameters):
                where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
                yield f"hook host.{name} {parameter.name} {where}"


def surface():
    filters = [f"filter {name}" for name in FILTERS]
    return {*commands(), *actions(), *suite_keys(), *records(), *hooks(), *filters}
