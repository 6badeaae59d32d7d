from collections.abc import Iterator

import click

from explainee.errors import InputError
from server import installation
from server.doctor.findings import Finding, Verdict


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, help="The one given to serve.")
def command(port: int) -> None:
    """Check this installation, and say how to mend what is wrong. The status is 1 if there is a fault."""
    installation.use_port(port)
    verdicts = set()
    for finding in _findings():
        click.echo(finding)
        verdicts.add(finding.verdict)
    if Verdict.FAULT in verdicts:
        raise SystemExit(1)


def _findings() -> Iterator[Finding]:
    try:
        installation.set_up_django()
    except InputError as error:
        yield Finding(
            Verdict.FAULT, "Settings", str(error), "Nothing else can be checked until that is mended."
        )
        return
    from server.doctor.parts import check_parts
    from server.doctor.services import check_services

    yield from check_services()
    yield from check_parts()
