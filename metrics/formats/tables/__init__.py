"""The one reader of tables: CSV, TSV, xlsx and JSON Lines, as people save them."""

from metrics.formats.cells import clean_key, parse_boolean, parse_grade, parse_list, parse_number
from metrics.formats.tables.header import column_name
from metrics.formats.tables.reading import TABLE_SUFFIXES, read_table
from metrics.formats.tables.table import Table
from metrics.formats.tables.workbook import sheet_names

__all__ = [
    "TABLE_SUFFIXES",
    "Table",
    "clean_key",
    "column_name",
    "parse_boolean",
    "parse_grade",
    "parse_list",
    "parse_number",
    "read_table",
    "sheet_names",
]
