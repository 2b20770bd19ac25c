"""Checking rows of key points and questions, along with those that their documents have."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from judging.content import Fault, as_shown, point_faults, question_faults
from judging.corpus import ChoiceQuestion, KeyPoint
from judging.services.importing.declarations import FileRow
from judging.services.importing.draft import Draft
from metrics.formats.tables import abridged


def check_keypoints(rows: list[FileRow], draft: Draft) -> None:
    _check("keypoints", KeyPoint("", ""), point_faults, rows, draft)


def check_questions(rows: list[FileRow], draft: Draft) -> None:
    for row in rows:
        if "answer" in row.values:
            spelled = {as_shown(choice): choice for choice in row.values.get("choices", [])}
            answer = row.values["answer"]
            row.values["answer"] = spelled.get(as_shown(answer), answer)
    # A row with no choices has been reported already.
    whole = [row for row in rows if "choices" in row.values]
    _check("questions", ChoiceQuestion("", "", [], ""), question_faults, whole, draft)


def _check(
    table: str,
    blank: KeyPoint | ChoiceQuestion,
    faults_of: Callable[[list[Any]], Iterable[Fault]],
    rows: list[FileRow],
    draft: Draft,
) -> None:
    given: dict[str, dict[str, FileRow]] = defaultdict(dict)
    for row in rows:
        given[row.key[0]][row.key[1]] = row
    stored: dict[str, dict[str, Any]] = defaultdict(dict)
    for (document, key), values in draft.rows[table].items():
        stored[document][key] = blank._replace(key=key, **values)

    columns = {column.field: column.name for column in draft.kinds[table].columns}
    by_field: dict[str, list[tuple[FileRow, Fault]]] = defaultdict(list)
    for document, own in given.items():
        merged = stored[document]
        for key, row in own.items():
            merged[key] = merged.get(key, blank)._replace(key=key, **row.values)
        # A stored row can be at fault only through a given one, such as its new parent.
        first = next(iter(own.values()))
        for fault in faults_of(list(merged.values())):
            by_field[fault.field].append((own.get(fault.key, first), fault))
    for faults in by_field.values():
        draft.problems += abridged(
            faults,
            lambda each: each[0].problem(each[1].cause, each[1].remedy, columns[each[1].field]),
        )
