"""`kernelwatch profile`."""

import logging
from pathlib import Path

import click

_FILE = click.Path(dir_okay=False, path_type=Path)

_log = logging.getLogger(__name__)


@click.command()
@click.option("--out", type=_FILE, required=True, help="Write the profile here. Its name is the file's.")
@click.option("--device", default="gpu", metavar="SELECTOR", help="opencl:1, or part of a name.")
@click.option("--like", metavar="NAME", help="A similar card's profile, for what the driver does not tell.")
@click.option("--sweeps", "sweeps_file", type=_FILE, help="Also write the microbenchmarks' own times.")
def profile(out: Path, device: str, like: str | None, sweeps_file: Path | None) -> None:
    """Measure this machine's GPU, and write the profile that forecasts for it are made from."""
    from bench.analysis.profile import json_text, load_profile
    from bench.analysis.profiling.measuring import measure_profile
    from bench.destination import open_for_writing

    similar = load_profile(like) if like else None
    made, sweeps = measure_profile(out.stem, device, similar, lambda name: _log.info("measured %s", name))
    for path, content in ((out, made), (sweeps_file, sweeps)):
        if path:
            with open_for_writing(path) as file:
                file.write(json_text(content))
    click.echo(f"Wrote a profile of {made.device}. Use it with `kernelwatch forecast --gpu {out}`.")
