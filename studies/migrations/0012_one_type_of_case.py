from typing import Any

from django.db import migrations

from studies import version_2


def upgrade(apps: Any, schema_editor: Any) -> None:
    studies, items = (apps.get_model("studies", name).objects for name in ("Study", "Item"))
    for pk, conditions in list(studies.values_list("pk", "conditions")):
        studies.filter(pk=pk).update(conditions=list(map(version_2.upgrade_condition, conditions)))
    for pk in list(items.filter(study__kind="decision").values_list("pk", flat=True)):
        item = items.filter(pk=pk)
        item.update(data=version_2.upgrade_item("decision", item.values_list("data", flat=True).get()))


class Migration(migrations.Migration):
    dependencies = [("studies", "0011_claims_to_pay")]
    operations = [migrations.RunPython(upgrade)]
