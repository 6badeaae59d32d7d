from importlib import import_module

from django.apps import AppConfig

# These register the templates, in the order of the gallery, and their own pages and jobs.
MODULES = (
    "cases.advice",
    "cases.forward_simulation",
    "cases.estimation",
    "cases.preference",
    "cases.rating",
    "cases.rationales",
    "word_rating.biases",
    "word_rating.pages",
    "word_rating.variants",
    "word_rating.personal",
    "decision.template",
    "decision.pages",
)


class ParadigmsConfig(AppConfig):
    name = "paradigms"

    def ready(self) -> None:
        for module in MODULES:
            import_module(f"paradigms.{module}")
