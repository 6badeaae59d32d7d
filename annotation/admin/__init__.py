from annotation.admin import exports, overview, participants, previews  # noqa: F401
