"""The one place where users' files are read and results are written."""

from explainee.files.documents import read_json, read_json_lines
from explainee.files.output import csv_lines, csv_text, replacing, write_files
from explainee.files.reading import read_table
from explainee.files.source import Source
from explainee.files.table import Table
from explainee.files.wanted import Groups, Limits
from explainee.wording import column_key

__all__ = [
    "Groups",
    "Limits",
    "Source",
    "Table",
    "column_key",
    "csv_lines",
    "csv_text",
    "read_json",
    "read_json_lines",
    "read_table",
    "replacing",
    "write_files",
]
