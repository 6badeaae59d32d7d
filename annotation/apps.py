from django.apps import AppConfig


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        from annotation.word_rating.kind import WordRating
        from annotation.word_rating.templates import TEMPLATES
        from studies import kinds

        kinds.register(WordRating(), TEMPLATES)
