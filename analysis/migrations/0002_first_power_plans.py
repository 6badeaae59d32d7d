"""Bring plans for biases to version 2, and mark those whose simulated readers all had the same biases."""

import json
from typing import Any

from django.db import migrations

WARNING = (
    "This plan overstates the power, because an earlier release gave all its simulated readers the same "
    "biases. Make a new plan before you recruit."
)


def upgrade(apps: Any, schema_editor: Any) -> None:
    for plan in apps.get_model("studies", "Job").objects.filter(kind="power"):
        for file in plan.files.filter(name="plan.json"):
            document = json.loads(bytes(file.content))
            # Plans for differences have a format, and versions of their own.
            if "format" in document or document["version"] != 1:
                continue
            file.content = json.dumps(document | {"version": 2}).encode()
            file.save(update_fields=["content"])
            if plan.parts.filter(state="finished").exists():
                plan.arguments["basis"] = f"{WARNING} {plan.arguments['basis']}".strip()
                plan.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("analysis", "0001_initial"), ("studies", "0009_jobs_and_titles")]
    operations = [migrations.RunPython(upgrade, migrations.RunPython.noop)]
