from analysis.models.correction_maps import CorrectedSentence, CorrectedSet

__all__ = ["CorrectedSentence", "CorrectedSet"]
