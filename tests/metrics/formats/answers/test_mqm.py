import csv
import io
import json

import pytest

from metrics.errors import InputError
from metrics.human import analyze

OLDER = "system doc doc_id seg_id rater source target category severity"
NEWER = "system doc docSegId globalSegId rater source target category severity metadata"
ROWS = [
    [
        "oak",
        "talk",
        1,
        1,
        "r",
        '"Ja", rief er.',
        '"Yes<v>"</v> he 𠮷 <v>',
        "Fluency/Punctuation",
        "Minor",
    ],
    [
        "oak",
        "talk",
        1,
        1,
        "r",
        '"Ja", rief er.',
        '"Yes" he 𠮷 <v>cry</v>',
        "Fluency/Grammar",
        "Major",
    ],
    ["oak", "talk", 2, 2, "r", "Es regnet.", "It rains.", "No-error", "No-error"],
    ["elm", "talk", 1, 1, "r", '"Ja", <v>rief</v> er.', '"Yes.', "Accuracy/Omission", "minor"],
    ["elm", "talk", 2, 2, "r", "Es regnet.", "<v>Cat", "Non-translation!", "Major"],
]
EXPECTED = {"oak": 5.1 / 2, "elm": 26 / 2}


def unquoted(header, rows, end=""):
    return "".join(
        "\t".join(map(str, row)) + "\n"
        for row in [header.split() + [end] * bool(end), *rows]
        if row
    )


def quoted(delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([OLDER.split(), *ROWS])
    return text.getvalue()


def errors(answers):
    analysis = analyze(answers, "spans")
    assert analysis.primary.key == "weighted_errors"
    return analysis.results.set_index("system")["weighted_errors"].to_dict()


LAYOUTS = {
    "older": unquoted(OLDER, ROWS),
    "remark": unquoted(NEWER, [[*row, '{"a": "b"}', ""] for row in ROWS], "# Documentation: none"),
    "ragged": unquoted(f"{OLDER} comment", [[*ROWS[0], "odd"], *ROWS[1:]]),
    "no header": unquoted("", ROWS),
    "dummy seg_id": unquoted(NEWER, [[*row[:3], 0, *row[4:], "{}"] for row in ROWS]),
    "numbered documents": unquoted(OLDER, [[*row[:2], 7, *row[3:]] for row in ROWS]),
    "saved as TSV": quoted("\t"),
    "saved as CSV": quoted(","),
    "JSON Lines": "\n".join(json.dumps(dict(zip(OLDER.split(), x, strict=True))) for x in ROWS),
}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_rater_s_errors_in_a_segment_are_added_up(read_text, layout):
    answers = read_text(LAYOUTS[layout], "spans", "mqm.tsv")
    assert errors(answers) == pytest.approx(EXPECTED)
    marks = [[list(x.values()) for x in json.loads(cell)] for cell in answers["spans"]]
    assert marks == [
        [[None, None, "minor", "Accuracy/Omission", ""]],
        [[0, 3, "major", "Non-translation!", "Cat"]],
        [[4, 5, "minor", "Fluency/Punctuation", '"'], [11, 14, "major", "Fluency/Grammar", "cry"]],
        [],
    ]


def test_raters_are_averaged_and_what_is_not_the_system_s_fault_has_no_weight(read_text):
    start = ["oak", "talk", 2, 2, "s", "Es regnet."]
    more = [
        [*start, "It <v>rain</v>.", "Fluency/Grammar", "Minor"],
        [*start, "<v>It</v> rain.", "Source issue", "Major"],
        [*start, "<v>It</v> rain.", "Accuracy/Creative Reinterpretation", "Major"],
        [*start, "It <v>xq</v> rain.", "Found", "HOTW-test"],
    ]
    answers = read_text(unquoted(OLDER, ROWS + more), "spans", "mqm.tsv", format="mqm-tsv")
    assert errors(answers)["oak"] == pytest.approx((5.1 + 0.5) / 2)
    assert answers["excluded"].sum() == 1
    assert "as Google scores them: 2." in read_text.said


def test_a_fault_is_named_by_its_row_and_heading(read_text):
    rows = [ROWS[0], [*ROWS[1][:4], "", *ROWS[1][5:8], ""]]
    with pytest.raises(InputError) as raised:
        read_text(unquoted(OLDER, rows), "spans", "mqm.tsv")
    assert [(x.row, x.column) for x in raised.value.problems] == [(3, "rater"), (3, "severity")]
