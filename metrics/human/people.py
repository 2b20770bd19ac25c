"""Who the judges are: one person may have several accounts, and one name may be several people.

Counting a person twice finds differences that are not there, and so does merging two.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath

import numpy as np
import pandas as pd

from metrics.errors import InputError, Problem
from metrics.formats import limits
from metrics.formats.decoding import PathLike, first_text, read_text
from metrics.formats.tables import Table, abridged, clean_key, read_table
from metrics.formats.tables.json_lines import json_records
from metrics.formats.tables.values import cell_text
from metrics.human import columns
from metrics.human.protocol import Protocol
from metrics.i18n import gettext as _
from metrics.i18n import ngettext
from metrics.stats.estimate import cross

# Only Hantei's own answers.csv has all of these.
EXPORTED = ("position", "trial", "slot", "answered_at")
_TRIAL = ("condition", "topic", "parent", "document", "trial")
_LISTED = re.compile(r'\s*\{\s*"[^"\n]*"\s*:\s*\[\s*["\d]')


def read_people(path: PathLike, encoding: str | None = None, *, name: str = "") -> dict[str, str]:
    """Each account's person. An account of one `file` is named as `told_apart` would name it."""
    name = name or PurePath(path).name
    table = _listed_accounts(path, encoding, name) or read_table(
        path, required=("participant", "person"), optional=["file"], encoding=encoding, name=name
    )
    problems: list[Problem] = []
    accounts = table.keys("participant", problems)
    persons, files = (table.keys(each, problems, allow_blank=True) for each in ("person", "file"))
    rows = pd.DataFrame({"file": files, "account": accounts, "person": persons})[persons != ""]
    rows = rows.drop_duplicates()
    cause = _("An earlier row gives this participant another person.")
    remedy = _("If the name occurs in several files, say which in a column named file.")
    problems += table.flag(
        rows.index[rows.duplicated(["file", "account"])], "person", cause, remedy
    )
    if rows.empty:
        problems.append(table.problem(_("The table is empty."), column="person"))
    if problems:
        raise InputError(*problems)
    return {
        f"{PurePath(file).as_posix()}:{account}" if file else account: person
        for file, account, person in rows.itertuples(index=False)
    }


def lists_accounts(start: str) -> bool:
    """Whether a text starts as WMT's list of each annotator's accounts does."""
    return bool(_LISTED.match(start))


def _listed_accounts(path: PathLike, encoding: str | None, name: str) -> Table | None:
    """The rows of `{person: [account, …]}`."""
    if not lists_accounts(first_text(path, encoding)):
        return None
    listed, *others = json_records(read_text(path, encoding=encoding, name=name), name)
    is_sound = isinstance(listed, dict) and all(isinstance(x, list) for x in listed.values())
    if not is_sound or any(others) or "participant" in listed:
        return None
    rows = [(cell_text(x), cell_text(person)) for person, own in listed.items() for x in own]
    limits.check_shape(name, rows=len(rows))
    frame = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1), ["participant", "person"], object)
    return Table(name, frame)


def with_people(answers: pd.DataFrame, people: Mapping[str, str]) -> pd.DataFrame:
    """The answers with the column `person`. A plain name stands for that account in every file."""
    known = {clean_key(str(account)): str(person) for account, person in people.items()}
    accounts = answers["participant"].astype(str).map(clean_key)
    found = {account: _person(account, known) for account in set(accounts)}
    if len(answers) and not any(found.values()):
        cause = _("The table of people names none of these answers’ judges.")
        remedy = _("They have names such as “%(name)s”.") % {"name": min(found)}
        raise InputError(Problem(cause, remedy))
    persons = accounts.map(found)
    return answers.assign(person=persons.where(persons != "", answers.get("person", "")))


def _person(account: str, known: Mapping[str, str]) -> str:
    """The user may have given a file with more or fewer of its folders."""
    if account in known:
        return known[account]
    plain = account.rpartition(":")[2]
    if plain == account:
        of_a_file = {person for name, person in known.items() if name.endswith(f":{account}")}
        return of_a_file.pop() if len(of_a_file) == 1 else ""
    alike = (
        person
        for name, person in known.items()
        if name.endswith(f"/{account}") or account.endswith(f"/{name}")
    )
    return next(alike, known.get(plain, ""))


def told_apart(answers: pd.DataFrame, source: pd.Series) -> pd.DataFrame:
    """Puts the source before a participant that several have, and a trial that differs in them."""
    if source.nunique() < 2:
        return answers
    plain = (
        answers[["participant", "system", *_TRIAL]].astype(str).assign(source=source.astype(str))
    )

    def sources(*names: str) -> pd.Series:
        return plain.groupby(list(names))["source"].transform("nunique")

    is_partial = sources(*_TRIAL, "system") < sources(*_TRIAL)
    differs = is_partial.groupby([plain[name] for name in _TRIAL]).transform("any")
    clashes = {"participant": sources("participant") > 1, "trial": differs & (plain["trial"] != "")}
    return answers.assign(
        **{
            name: pd.Categorical(plain[name].mask(clash, plain["source"] + ":" + plain[name]))
            for name, clash in clashes.items()
        }
    )


def accounts_apart(table: Table, answers: pd.DataFrame) -> pd.DataFrame:
    """Tells apart the namesakes in one table, by its `person` and an export's `study`."""
    if "study" in table.frame:
        study = pd.Series(columns.key(table, "study", []), answers.index)
        if _is_export(table) or _has_hanteis_names(study, answers["participant"]):
            answers = told_apart(answers, study)
    if not (stated := answers["person"] != "").any():
        return answers
    by_account = (
        answers["person"]
        .astype(object)
        .where(stated)
        .groupby(columns.codes(answers, "participant"))
    )
    # It is enough to name an account's person in one of its rows.
    is_filled = ~stated & (by_account.transform("nunique") == 1)
    person = answers["person"].astype(object).mask(is_filled, by_account.transform("first"))
    apart = told_apart(answers.assign(trial=""), person)["participant"]
    return answers.assign(participant=apart, person=pd.Categorical(person))


def merged_exports(table: Table, counted: pd.DataFrame, protocol: Protocol) -> list[Problem]:
    """In one study a judge has one answer at each position, so a second is somebody else's."""
    if not _is_export(table) or "participant" not in protocol.identity:
        return []
    own = {name: columns.key(table, name, []) for name in ("position", "answered_at")}
    rows = counted.assign(**pd.DataFrame(own, table.frame.index).loc[counted.index])
    rows = rows[rows["position"] != ""]
    screen = ["participant", "position"]
    is_other = rows.duplicated(screen) & ~rows.duplicated([*screen, "trial", "answered_at"])
    twice = rows[is_other | rows.duplicated([*screen, *set(protocol.identity) - {*screen}])]
    cause = _(
        "“%(name)s” has two answers at one position. This looks like several exports in one file, "
        "where different people have the same name."
    )
    remedy = _("Give analyze each export as a file of its own, or add a column named person.")
    return abridged(
        twice.drop_duplicates("participant")["participant"].head(3).items(),
        lambda fault: table.problem(cause % {"name": fault[1]}, remedy, fault[0], "participant"),
    )


def _is_export(table: Table) -> bool:
    return all(name in table.frame for name in EXPORTED)


def _has_hanteis_names(study: pd.Series, participant: pd.Series) -> bool:
    """Whether it is an export whose columns were trimmed: CAMPAIGN/STUDY, and P01 onwards."""
    return all(
        re.fullmatch(pattern, str(name))
        for pattern, names in ((r"[^/]+/[^/]+", study), (r"P\d{2,}", participant))
        for name in names.unique()
    )


def as_people(answers: pd.DataFrame, protocol: Protocol) -> tuple[pd.DataFrame, dict[str, int]]:
    """The answers under their people's names, and the counts that `notes` tells of.

    They need `answered_at`, though it may be empty, for where only one account's answer can count.
    """
    stated = answers["person"] != ""
    if not stated.any():
        return answers, {}
    account = answers["participant"]
    person = answers["person"].astype(object).where(stated, account.astype(object))
    answers = answers.assign(participant=pd.Categorical(person))
    counts = answers["value"].notna() & ~answers["excluded"]
    facts = {"accounts": account[counts].nunique(), "answers_of_a_second_account": 0}
    if protocol.allows_repeats:
        return answers, facts
    # A screen's answers belong together, so one that a person met again is another trial.
    by_screen = "trial" in protocol.identity
    unit = columns.codes(answers, *(n for n in protocol.identity if n != "system" or not by_screen))
    began = answers["answered_at"].astype(str).groupby(account, observed=True).transform("min")
    earliest = cross(pd.factorize(began, sort=True)[0], account.cat.codes.to_numpy(np.intp))
    turn = (
        pd.Series(earliest, answers.index)
        .where(counts)
        .groupby(unit)
        .rank(method="dense")
        .fillna(1)
    )
    if by_screen:
        trial = answers["trial"].astype(object)
        again = trial + "#" + turn.astype(int).astype(str)
        return answers.assign(trial=pd.Categorical(trial.mask(turn > 1, again))), facts
    facts["answers_of_a_second_account"] = int(np.count_nonzero(turn > 1))
    return answers[turn == 1], facts


def notes(facts: Mapping[str, int]) -> Iterator[str]:
    if facts.get("accounts", 0) > facts["judges"] > 0:
        yield (
            ngettext(
                "The %(accounts)d accounts are %(judges)d person, who counts as one judge.",
                "The %(accounts)d accounts are %(judges)d people, and each counts as one judge.",
                facts["judges"],
            )
            % facts
        )
    if count := facts.get("answers_of_a_second_account"):
        sentence = _(
            "Answers that a person gave again under another account are left out: %(count)d."
        )
        yield sentence % {"count": count}
