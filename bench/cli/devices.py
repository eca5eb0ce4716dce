"""`kernelwatch devices`."""

import click


@click.command()
def devices() -> None:
    """List the OpenCL and CUDA devices, and try a build on each."""
    from bench.backends.cuda.backend import find_cards
    from bench.backends.kernel.backend import TryDevice
    from bench.backends.opencl.backend import find_devices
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
        listed = [("opencl", device) for device in found.devices]
        listed += [("cuda", card) for card in find_cards(launcher, scratch).devices]
        for backend, device in listed:
            name = f"{device.board} ({device.name})" if device.board else device.name
            click.echo(f"{backend}:{device.index}  {device.kind}  {name}")
            click.echo(f"  {device.platform} {device.driver}")
            memory, fp64 = format_quantity(device.memory, "B"), "fp64" if device.fp64 else "no fp64"
            click.echo(f"  {device.compute_units} compute units, {memory}, {fp64}")
            try:
                with Workers(Context(scratch, target=Target(backend, Testbed(), device))) as workers:
                    floor = workers.ask(TryDevice(), float)
            except WorkerError as error:
                click.echo(f"  {device.name} ({device.platform}) does not work: {error}")
            else:
                any_works = True
                click.echo(f"  works; an empty launch takes {format_quantity(floor, 's')}")
    if not any_works:
        raise UnavailableError(f"no OpenCL device works ({found.drivers}). {INSTALL_ADVICE}")
