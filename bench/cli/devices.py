"""`kernelwatch devices`."""

import click


@click.command()
def devices() -> None:
    """List the OpenCL devices, and try a build on each."""
    from bench.backends.opencl.backend import TryDevice, find_devices
    from bench.errors import UnavailableError
    from bench.measure.backend import Context, Target
    from bench.measure.selection import INSTALL_ADVICE
    from bench.measure.workers import WorkerError, Workers
    from bench.model import Testbed
    from bench.processes import Launcher, stop_on_signals
    from bench.report.quantities import format_quantity

    stop_on_signals()
    launcher, any_works = Launcher(), False
    with launcher.scratch() as scratch:
        found = find_devices(launcher, scratch)
        for device in found.devices:
            click.echo(f"opencl:{device.index}  {device.kind}  {device.name}")
            click.echo(f"  {device.platform} {device.driver}")
            memory, fp64 = format_quantity(device.memory, "B"), "fp64" if device.fp64 else "no fp64"
            click.echo(f"  {device.compute_units} compute units, {memory}, {fp64}")
            try:
                with Workers(Context(scratch, target=Target("opencl", Testbed(), device))) as workers:
                    floor = workers.ask(TryDevice(), float)
            except WorkerError as error:
                click.echo(f"  {device.name} ({device.platform}) does not work: {error}")
            else:
                any_works = True
                click.echo(f"  works; an empty launch takes {format_quantity(floor, 's')}")
    if not any_works:
        raise UnavailableError(f"no OpenCL device works ({found.drivers}). {INSTALL_ADVICE}")
