"""Perception models, and the colour correction that they make possible."""

from explainee.correction.batch import Correction, correct_many, removed_share
from explainee.correction.correcting import correct, correction_maps
from explainee.correction.maps import CorrectionMap, summarize_notes
from explainee.correction.model import REFERENCES, PerceptionModel, Reference, shipped_model

__all__ = [
    "REFERENCES",
    "Correction",
    "CorrectionMap",
    "PerceptionModel",
    "Reference",
    "correct",
    "correct_many",
    "correction_maps",
    "removed_share",
    "shipped_model",
    "summarize_notes",
]
