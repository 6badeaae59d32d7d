"""What an installation holds, in a form that can be compared."""

from django.apps import apps

from annotation.services import exports
from recruiting.services.payment_export import payment_csv
from studies.models import Study


def downloads(study_id):
    study = Study.objects.get(pk=study_id)
    files = exports.DOWNLOADS | {"payments.csv": payment_csv}
    return {name: "".join(pieces(study)) for name, pieces in files.items()}


def all_rows():
    """But for logins and the log, to which a restore adds its own entry."""
    return {
        model._meta.label: [
            [bytes(value) if isinstance(value, memoryview) else value for value in row]
            for row in model._base_manager.order_by("pk").values_list()
        ]
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label not in ("sessions", "axes") and model._meta.label != "studies.AuditEntry"
    }
