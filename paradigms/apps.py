from importlib import import_module

from django.apps import AppConfig

# These register each paradigm's templates, and its own pages and jobs.
MODULES = (
    "word_rating.templates",
    "word_rating.pages",
    "decision.templates",
    "decision.pages",
    "cases.forward_simulation",
    "cases.advice",
    "cases.preference",
    "word_rating.variants",
    "word_rating.personal",
)


class ParadigmsConfig(AppConfig):
    name = "paradigms"

    def ready(self) -> None:
        for module in MODULES:
            import_module(f"paradigms.{module}")
