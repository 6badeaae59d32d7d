from analysis.models.correction_maps import CorrectedSentence, CorrectedSet
from analysis.models.power import PowerPlan

__all__ = ["CorrectedSentence", "CorrectedSet", "PowerPlan"]
