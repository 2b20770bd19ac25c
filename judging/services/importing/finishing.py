"""What follows from a draft whose rows are all right: sentences, cuts, and scores gone stale."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from judging.corpus import Corpus, Document, OutputKey
from judging.services.importing.checks import is_extract
from judging.services.importing.declarations import Key
from judging.services.importing.draft import Draft
from judging.services.importing.report import tracked
from metrics.errors import Problem
from metrics.text import Passage


def split_sentences(draft: Draft) -> None:
    documents = draft.rows["documents"]
    for key in tracked(list(documents), _("Splitting the documents"), draft.progress):
        draft.put("documents", key, sentence_spans=_as_json(draft.passage(key[0]).spans))
    moved = {k[0] for k in documents if draft.row_changed("documents", k, "text", "sentence_spans")}
    afresh = draft.setting_changed("language", "sentences")
    baselines, outputs = draft.baselines(), draft.rows["outputs"]
    due = [
        key
        for key, values in outputs.items()
        if key[0] not in baselines
        and (
            afresh
            or (key[1] in moved and values["sentence_numbers"])
            or draft.row_changed("outputs", key, "text", "sentence_numbers")
        )
    ]
    unnumbered = []
    for key in tracked(due, _("Splitting the outputs"), draft.progress):
        text, numbers = outputs[key]["text"], outputs[key]["sentence_numbers"]
        source = draft.passage(key[1])
        if numbers and not is_extract(text, source, numbers):
            unnumbered.append(key)
            numbers = []
        if numbers and (extract := source.extract(numbers)).text == text:
            spans = _as_json(extract.spans)
        else:
            spans = _as_json(draft.split(text, draft.campaign.language))
        draft.put("outputs", key, sentence_spans=spans, sentence_numbers=numbers)
    cause = _(
        "Extracts whose documents have changed keep their text, but lose their sentence numbers: "
        "%(count)d, such as %(example)s."
    )
    _warn(draft, cause, unnumbered)


def _as_json(spans: Iterable[tuple[int, int]]) -> list[list[int]]:
    return [[start, end] for start, end in spans]


def as_corpus(draft: Draft) -> Corpus:
    """The texts and limits as `load_corpus` will give them, so that a dry run knows its cuts."""
    systems = draft.rows["systems"]
    corpus = Corpus(
        language=draft.campaign.language,
        source_language=draft.campaign.source_language,
        documents={key: Document(draft.passage(key)) for (key,) in draft.rows["documents"]},
        systems=[key for (key,) in systems],
        references=[key for (key,), values in systems.items() if values["is_reference"]],
        baselines=list(draft.baselines()),
        submitted={
            OutputKey(*key): Passage(values["text"], values["sentence_spans"])
            for key, values in draft.rows["outputs"].items()
        },
        rate=draft.campaign.rate,
        unit=draft.campaign.unit,
    )
    for (document, condition, unit), values in draft.rows["limits"].items():
        corpus.limits.setdefault((document, condition), {})[unit] = values["limit"]
    return corpus


def review_scores(draft: Draft, corpus: Corpus) -> None:
    """A score made elsewhere holds for the text that it was made from, and no other."""
    outputs, stored = draft.rows["outputs"], draft.stored["outputs"]
    rewritten = {
        key[:2]
        for key, old in stored.items()
        if key not in outputs or outputs[key]["text"] != old["text"]
    }
    pairs = {key[:2] for key in outputs}
    scores, given = draft.rows["scores"], draft.given["scores"]
    stale: list[Key] = []
    repeated: list[Key] = []
    for key in draft.stored["scores"]:
        if key in scores and key[:2] in rewritten and not draft.row_changed("scores", key, "value"):
            scored = corpus.find(*key[:4])
            if scored not in stored or stored[scored]["text"] != outputs[scored]["text"]:
                (repeated if key in given else stale).append(key)
    for key in stale:
        del scores[key]
    draft.counts["scores"].removed = len(stale)
    cause = _("Scores of outputs that have changed are removed: %(count)d, such as %(example)s.")
    _warn(draft, cause, stale, _("Score the new texts, and import those scores."))
    cause = _("Scores are the same although their outputs changed: %(count)d, such as %(example)s.")
    _warn(draft, cause, repeated, _("Score the new texts, and import those scores."))
    cause = _("Scores have no output to belong to: %(count)d, such as %(example)s.")
    _warn(draft, cause, [key for key in scores if key in given and key[:2] not in pairs])


def _warn(draft: Draft, cause: str, keys: list[Key], remedy: str = "") -> None:
    if keys:
        parts = {"count": len(keys), "example": " / ".join(filter(None, keys[0]))}
        draft.warnings.append(Problem(cause % parts, remedy))
