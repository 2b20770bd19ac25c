"""Every table in one workbook, whose bytes do not depend on when it was written."""

import io
import re
import zipfile

import pandas as pd

from metrics.formats.writing import Rows, write_workbook
from metrics.i18n import gettext as _

# A workbook is slow to write and to open, and nobody reads this many rows in one.
MOST_ROWS = 20_000
_TIMESTAMP = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")


def workbook(tables: dict[str, pd.DataFrame], notes: list[str]) -> bytes:
    sheets: dict[str, Rows] = {}
    remarks = [[note] for note in ("note", *notes)]
    for name, table in tables.items():
        if len(table) <= MOST_ROWS:
            sheets[name.removesuffix(".csv")] = table
        else:
            remark = _("%(name)s has over %(limit)d rows, and is not in this workbook.")
            remarks.append([remark % {"name": name, "limit": MOST_ROWS}])
    stamped, plain = io.BytesIO(), io.BytesIO()
    mark = "… " + _("[Too long for a cell. The other files have the whole text.]")
    write_workbook(sheets | {"notes": remarks}, stamped, cut_mark=mark)
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(plain, "w") as target:
        for name in source.namelist():
            content = source.read(name)
            if name == "docProps/core.xml":
                content = _TIMESTAMP.sub(b"", content)
            target.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return plain.getvalue()
