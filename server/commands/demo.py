from pathlib import Path

import click

from server import installation
from server.processes import free_port, local_server


@click.command()
@click.option("--no-serve", is_flag=True, help="Make the studies, but start no server.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the word-rating study's ratings and report here.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def command(no_serve: bool, out: Path | None, port: int) -> None:
    """Show finished studies of simulated participants, and open ones to try."""
    port = port if no_serve else free_port(port)
    installation.use_port(port)
    installation.migrate()
    from django.conf import settings

    from analysis.services.reports import save_files
    from server import demo

    click.echo("Simulating participants and analysing their answers…", err=True)
    researcher, password = installation.first_researcher()
    try:
        report = demo.word_rating_report(researcher)
        demo.decision_report(researcher)
        advice_report = demo.advice_report(researcher)
        words = demo.open_study(researcher, "three-displays", "Try it: how important is this word?", items=12)
        advice = demo.open_study(researcher, "advice", "Try it: would you follow the model?", items=8)
        if out:
            save_files(report, out)
            click.echo(f"Files:        {out}")
    finally:
        click.echo(installation.describe_login(researcher, password))
    addresses = (
        f"Admin panel:  {settings.PUBLIC_URL}/admin/\n"
        f"Report:       {settings.PUBLIC_URL}{advice_report.get_absolute_url()}   (simulated participants)\n"
        f"Open study:   {advice.link}\n"
        f"And another:  {words.link}"
    )
    if no_serve:
        click.echo(f"{addresses}\nThese addresses work once you run: explainee serve --port {port}")
        return
    with local_server(port) as server:
        click.echo(f"{addresses}\nStop with Ctrl-C.")
        server.keep_running()
