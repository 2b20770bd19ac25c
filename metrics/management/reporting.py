"""The options of the commands that write a report."""

from argparse import ArgumentParser
from pathlib import Path

from django.conf import settings


def add_report_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--language",
        choices=[code for code, _name in settings.LANGUAGES],
        type=str.lower,
        default="en",
        help="of the report (default: en)",
    )
    parser.add_argument(
        "--tables-only", action="store_true", help="skip the figures and report.html"
    )
    parser.add_argument(
        "--out", required=True, type=Path, metavar="FOLDER", help="where to write the files"
    )
