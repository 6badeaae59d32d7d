import json
import os
import secrets
from dataclasses import asdict
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from server import installation
from server.processes import free_port, local_server
from server.terminal import progress_bar

if TYPE_CHECKING:
    from annotation.services.rehearsal import Outcome


@click.command()
@click.option("--template", required=True, help="sentiment-en, factcheck-de, three-displays or decision.")
@click.option(
    "--participants", type=click.IntRange(1, 10_000), required=True, help="Usable ones, at the end."
)
@click.option("--dropout", type=click.FloatRange(0, 0.9), default=0.0, help="The share who leave midway.")
@click.option("--items", type=click.IntRange(4), help="Use only so many of the sample sentences or cases.")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0)
@click.option("--json", "as_json", is_flag=True, help="Print the outcome as JSON.")
def command(
    template: str, participants: int, dropout: float, items: int | None, seed: int, as_json: bool
) -> None:
    """Send simulated participants through a throw-away study, over real HTTP."""
    port = free_port()
    with TemporaryDirectory() as home:
        os.environ |= {"EXPLAINEE_HOME": home, "EXPLAINEE_PUBLIC_URL": f"http://127.0.0.1:{port}"}
        installation.migrate()
        outcome = _rehearse(port, template, dropout, items, places=participants, seed=seed)
    click.echo(json.dumps(asdict(outcome), indent=2) if as_json else outcome.describe())
    if outcome.ratings_altered or outcome.ratings_sent != outcome.ratings_stored:
        raise click.ClickException("The stored ratings differ from those that were sent.")


def _rehearse(port: int, template_name: str, dropout: float, items: int | None, **fields: int) -> "Outcome":
    from django.contrib.auth.models import User

    from annotation.services.rehearsal import rehearse
    from recruiting.services import lifecycle
    from studies.registry import paradigm_of, template_named

    template = template_named(template_name)
    owner = User.objects.create_user(f"rehearsal-{secrets.token_hex(4)}", is_active=False)
    study = template.create(owner, simulated=True, **fields)
    try:
        paradigm_of(study).use_sample_material(items)
        lifecycle.launch(study, owner)
        with local_server(port, with_workers=False), progress_bar() as progress:
            return rehearse(study, f"http://127.0.0.1:{port}", dropout, progress)
    finally:
        # With DATABASE_URL set, the database outlasts the folder.
        study.delete()
        owner.delete()
