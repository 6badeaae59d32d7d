from collections.abc import Iterator

import click

from explainee.errors import InputError
from server import installation
from server.doctor.findings import Finding, Verdict


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, help="The one given to serve.")
@click.option(
    "--prolific",
    is_flag=True,
    help="Check Prolific's replies instead. It creates and deletes a draft, and spends nothing.",
)
def command(port: int, prolific: bool) -> None:
    """Check this installation, and say how to mend what is wrong. The status is 1 if there is a fault."""
    installation.use_port(port)
    verdicts = set()
    for finding in _findings(prolific):
        click.echo(finding)
        verdicts.add(finding.verdict)
    if Verdict.FAULT in verdicts:
        raise SystemExit(1)


def _findings(of_prolific: bool) -> Iterator[Finding]:
    try:
        installation.set_up_django()
    except InputError as error:
        yield Finding(
            Verdict.FAULT, "Settings", str(error), "Nothing else can be checked until that is mended."
        )
        return
    if of_prolific:
        from server.doctor.prolific import check_prolific

        yield from check_prolific()
        return
    from server.doctor.parts import check_parts
    from server.doctor.services import check_services

    yield from check_services()
    yield from check_parts()
