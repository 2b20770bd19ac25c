"""What an export's files of the plan and the answers hold. A protocol declares its own columns."""

from metrics.contents import AS_USUAL, Contents

PLAN = Contents(
    "plan.csv",
    "has a row for each output that a judge is shown, and ends with the documents' fields.",
    {
        "participant": AS_USUAL,
        "group": "is the judge's row of the plan.",
        "wave block position": (
            "say when the screen comes, from 1. Practice and checks leave gaps in the positions."
        ),
        "trial": "numbers the screen.",
        "topic document parent condition system": AS_USUAL,
        "slot": "is the output's letter on the screen.",
    },
)
_AFTER_THE_PLAN = Contents(
    "plan.csv",
    columns={
        "study": "names the study.",
        "source_length": "counts the document's characters.",
        "person?": "is a named judge's pseudonym in all studies.",
    },
)
ANSWERS = Contents(
    "answers.csv answers.jsonl",
    "have a row for each answer, with the plan's columns, [the protocol's own](protocols.md) and "
    "these.",
    {
        "criterion": AS_USUAL,
        "value": "is the answer.",
        "seconds": (
            "is the [visible time](../explanation/judging.md#how-time-is-measured) of the whole "
            "screen."
        ),
        "server_seconds": "includes every delay and pause.",
        "time_source": "is `browser`, or `server` if the browser gave no time.",
        "time_flag": "is 1 where the browser claims over 0.05 s more than the server.",
        "answered_at revision": "say when the answer came, in UTC, and which version it is.",
        "excluded exclusion_reason": "mark answers that the results leave out.",
        "simulated": AS_USUAL,
        "length": "counts the output's characters.",
        "instructions_version": "says which instructions the judge had.",
        "wave_exploratory? wave_share? wave_goal?": (
            "are there for [some waves](../explanation/statistics.md#waves)."
        ),
    },
    like="plan.csv",
)
CHECKS = Contents(
    "checks.csv?",
    "has a row for each practice item and check of each judge.",
    {
        "participant group block position trial": AS_USUAL,
        "kind": "is `practice`, `known`, `degraded`, `repeat`, or `filler` if it is not marked.",
        "item": "numbers a practice item or known answer.",
        "original_position": "is the position of the screen that a check copies.",
        "topic document condition": AS_USUAL,
        "systems": "lists the outputs from left to right.",
        "expected given": (
            "are the right answer and the judge's. Both are withheld while an open study uses "
            "the item."
        ),
        "passed": "is 1 or 0.",
        "seconds answered_at": AS_USUAL,
        "degraded_text": "is the copy as it was shown, and is withheld too.",
        "excluded simulated": AS_USUAL,
    },
)

RECORDS = (
    PLAN,
    _AFTER_THE_PLAN,
    ANSWERS,
    Contents(
        "submissions.jsonl",
        "has all that judges sent, with earlier revisions.",
        {
            "payload payload_version": "are what was stored, and the version of its form.",
            "systems": "lists the outputs from left to right.",
            "browser_seconds": "is the time that the browser gave.",
            "position trial revision instructions_version server_seconds answered_at": AS_USUAL,
        },
    ),
    CHECKS,
    Contents(
        "study.json",
        "describes the study.",
        {
            "campaign study name protocol timed language": "say what it is.",
            "seed settings criteria controls recruitment instructions instruction_versions": (
                "say how it was set up."
            ),
            "design waves goal?": "hold the plan's size and audit, and how it grew.",
            "fingerprint": "is the same for two studies only if their judges see exactly the same.",
            "state opened_at closed_at participants exclusions log": "say how it went.",
            "complete": "is true once each row of the plan is done, with nothing excluded.",
            "frame": "lists the documents that the sample was drawn from.",
            "scoring? model_runs": "describe the automatic scores and the model judges.",
            "hantei_version protocol_version versions": "name the software.",
        },
    ),
)

TEXTS = (
    Contents(
        "answers_with_texts.csv? answers_with_texts.jsonl?",
        "come with `--texts`, and add the texts that the study froze to the answers. Check the "
        "texts' licence before you publish them. Excel cuts a cell at 32,767 characters.",
        {
            "output_text source_title? source_text? reference_text? topic_title? "
            "topic_description?": "are there if the screens showed them.",
            "earlier_turns?": "holds a system's conversation before the judged turn.",
        },
        like="answers.csv",
    ),
    Contents(
        "preferences.jsonl?",
        "comes with `--preferences`, and has a line for each judge, criterion and two outputs of "
        "a screen. Ties, identical texts and excluded answers are left out.",
        {
            "prompt chosen rejected": (
                "are the texts. If any is a conversation, all are lists of `{role, content}`."
            ),
            "chosen_system rejected_system": "name the two systems.",
            "trial preference? reason?": AS_USUAL,
        },
    ),
)

MODELS = (
    Contents(
        "model_answers.csv?",
        "has model judges' answers, in the columns of `answers.csv`. In `trial`, `12a` and `12b` "
        "are the two orders of screen 12, and `x7` is outside the sample.",
        {
            "kind": "is `model`.",
            "own_system": "names the system whose outputs the model wrote.",
            "model_outcome": "says whether it answered or failed.",
        },
        like="answers.csv",
    ),
    Contents(
        "model_replies.jsonl?",
        "has every reply.",
        {
            "run model": "number and name the run.",
            "calls": "holds each attempt as the server gave it.",
            "outcome payload": "say what came of them.",
            "trial systems answered_at": AS_USUAL,
        },
    ),
    Contents(
        "combined_scores.csv?", "has any score that `--combine-with` named.", like="scores.csv"
    ),
)
