"""What programs write in a cell in place of a value."""

# How R, pandas and Excel write a missing value. "none", "null" and "-" can name a class or a condition.
MISSING = ("NA", "N/A", "#N/A", "NaN", "nan", "<NA>")
FAILED = ("#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!")
MARKS = frozenset((*MISSING, *FAILED))


class Quoted(str):
    """A mark that stood in quotation marks, and so is meant as a text."""


class Unknown(str):
    """An empty cell whose value the file has lost. It is a fault only in a column that is used."""

    cause: str

    @classmethod
    def because(cls, cause: str) -> "Unknown":
        cell = cls()
        cell.cause = cause
        return cell


BEYOND_THE_ROW = Unknown.because(
    "is missing, since the row has fewer cells than the header. Either it was cut off, or its last cells "
    "are meant as empty: then add their separators"
)
UNCALCULATED = Unknown.because(
    "has a formula that was never calculated. Open the workbook in a spreadsheet program, and save it again"
)
