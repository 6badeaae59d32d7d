from importlib import import_module

from django.apps import AppConfig

# These register the templates, and their own pages and jobs.
MODULES = (
    "word_rating.biases",
    "word_rating.pages",
    "decision.template",
    "decision.pages",
    "cases.forward_simulation",
    "cases.advice",
    "cases.estimation",
    "cases.preference",
    "cases.rating",
    "cases.rationales",
    "word_rating.variants",
    "word_rating.personal",
)


class ParadigmsConfig(AppConfig):
    name = "paradigms"

    def ready(self) -> None:
        for module in MODULES:
            import_module(f"paradigms.{module}")
