from importlib import import_module

from django.apps import AppConfig


class JustificationConfig(AppConfig):
    name = "justification"
    verbose_name = "Justifications"

    def ready(self) -> None:
        # These register the task kind, its template and the kinds of job.
        for module in ("decision.template", "services.classifiers", "services.data_sets", "services.reports"):
            import_module(f"justification.{module}")
