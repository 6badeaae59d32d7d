"""A fit in words, tables and figures: for the screen, and for a paper."""

from explainee.gamm.report.answers import answer
from explainee.gamm.report.pages import page
from explainee.gamm.report.prose import methods
from explainee.gamm.report.publication import publication_files

__all__ = ["answer", "methods", "page", "publication_files"]
