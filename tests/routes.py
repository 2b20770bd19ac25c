"""Every route of the URLconf: who may use it, and its address in a `World`.

A new route fails tests/safety/test_routes.py until it is named here.
"""

import re
from enum import Enum, auto
from urllib.parse import quote, urlencode

from django.urls import get_resolver


class Rule(Enum):
    ANYONE = auto()
    # Whoever knows the token in the address, and nobody by signing in.
    LINK = auto()
    # Any organizer, who finds nothing there of campaigns that are not theirs.
    ORGANIZER = auto()
    # An organizer with whom the campaign is shared.
    MEMBER = auto()
    # Whoever sends an organizer's token, as far as that organizer could, and nobody by signing in.
    TOKEN = auto()
    SUPERUSER = auto()
    NOBODY = auto()


def _of(model, names):
    return [f"{model}_{name}" for name in names.split()]


LISTS = ("document", "system", "output", "topic", "qrel", "limit")
# A route with no name goes by its pattern.
_ROUTES = {
    Rule.ANYONE: [
        "/",
        "health",
        "language",
        "login",
        "mangled_link",
        "openapi-json",
        "api-root",
        "api_elsewhere",
    ],
    Rule.LINK: ["judge", "join", "work"],
    Rule.ORGANIZER: [
        *(
            "index",
            "app_list",
            "logout",
            "password_change",
            "password_change_done",
            "jsi18n",
            "tokens",
        ),
        *_of("campaign", "upload upload_task template"),
        "analysis_start",
        *_of("person", "changelist download add import"),
        *(f"{model}_changelist" for model in (*LISTS, "campaign", "study", "job")),
        "/admin/judging/organizer/<path:object_id>/",
    ],
    Rule.MEMBER: [
        *("preview", "job_change", "job_file", "output_change", "topic_change"),
        *_of("document", "change keypoints"),
        *_of("analysis", "review delete"),
        *_of(
            "campaign", "change download delete leave protocols new_study add_files review content"
        ),
        *_of("campaign", "baselines add_baseline remove_baseline references coverage gaps cuts"),
        *_of("campaign", "scores scores_download output_scores explanation selection task_b"),
        *_of("campaign", "search runs remove_run grade_sets run_download qrels_download retrieval"),
        *_of("study", "change design plan edit open close reopen clone delete dry_run export"),
        *_of("study", "links link_sheet links_csv answers trial problems results log"),
        *_of("study", "judge revoke reissue replace exclude readmit exclude_block readmit_block"),
        *_of("study", "controls control_item control_new judge_checks outputs next save_grades"),
        *_of("study", "recruitment payments_csv replies_csv reissue_public"),
        *_of("study", "find_person erase erase_arrival"),
        *_of("study", "models model_ask model_import model_run"),
        *_of("study", "names unseat instructions"),
        *_of("person", "change revoke reissue erase"),
        *_of("study", "waves rescore breakdown"),
        *_of("campaign", "rename_system remove_system showing results task task_results"),
    ],
    Rule.TOKEN: [
        *_of("api", "list_campaigns list_studies list_jobs import_files get_campaign get_overview"),
        *_of("api", "get_study draft_study delete_study get_plan simulate_study open_study"),
        *_of("api", "close_study list_links list_judges list_payments list_answers get_results"),
        *_of("api", "exclude_judge readmit_judge replace_judge erase_judge export_study"),
        *_of("api", "get_job download_file preview_wave extend_study list_model_servers"),
        *_of("api", "estimate_run run_model list_runs stop_run list_model_answers"),
        *_of("api", "list_people import_people rename_person revoke_person reissue_person"),
        *_of("api", "erase_person list_seats seat_people unseat_person"),
        *_of("api", "list_instructions correct_instructions"),
    ],
    Rule.SUPERUSER: [
        *_of("organizer", "changelist add change history"),
        "auth_user_password_change",
    ],
    # The tour exists only while `demo` runs. tests/judging/admin/test_tour.py has its rules.
    Rule.NOBODY: ["organizer_delete", "tour", "tour_report", "/admin/(?P<url>.*)"],
}
RULES = {name: rule for rule, names in _ROUTES.items() for name in names}

# Which of a world's studies a page is about, where the one under way would have nothing to show.
_STUDIES = {
    "draft": "edit open delete dry_run",
    "crowd_draft": "controls control_item control_new",
    "crowd": "judge_checks recruitment payments_csv replies_csv reissue_public find_person "
    "erase erase_arrival",
    "writing": "outputs reopen",
    "assessment": "next save_grades",
}
_PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


def patterns(routes=None, above="/"):
    """Each route's whole pattern, by its name."""
    found = {}
    for route in get_resolver().url_patterns if routes is None else routes:
        pattern = above + str(route.pattern).lstrip("^").removesuffix("$").removesuffix("/?")
        if hasattr(route, "url_patterns"):
            inner = patterns(route.url_patterns, pattern)
        else:
            inner = {(route.name or pattern).removeprefix("judging_"): pattern}
        assert found.keys().isdisjoint(inner)
        found |= inner
    return found


def parameters(pattern):
    return [regular or plain for regular, plain in _PARAMETER.findall(pattern)]


def filled(pattern, values):
    return _PARAMETER.sub(lambda found: str(values[found[1] or found[2]]), pattern)


def arguments(name, world, study=None):
    """What a route's parameters stand for in this world."""
    campaign, (model, _, page) = world.campaign, name.partition("_")
    if model == "api":
        keys = {"campaign": campaign.key, "study": world.study.key, "judge": world.judge.key}
        quoted = {name: quote(key, safe="") for name, key in keys.items()}
        return quoted | {"job": world.job.pk, "file": world.ids["file"], "run": world.ids["run"]}
    suited = (key for key, pages in _STUDIES.items() if page in pages.split())
    study = study or getattr(world, next(suited, "study") if model == "study" else "study")
    judge = (study.participants.filter(answered__gt=0).first() or world.judge).pk
    rows = {"campaign": campaign, "job": world.job, **world.texts}
    return world.ids | {
        "pk": rows.get(model, study).pk,
        "judge": judge,
        "token": {"join": world.crowd.public_link, "work": world.person}.get(
            name, world.judge
        ).token,
        **{"person": world.person.pk, "seat": 2},
        **{"block": 1, "trial": 1, "kind": "practice", "number": 1, "protocol": "ranking"},
        **{"route": "judge", "tail": "/。"},
        **{"method": "lead", "ending": "zip", "app_label": "judging", "url": "nowhere/"},
    }


def query(name, world):
    """What a page needs in order to show anything."""
    output = world.texts["output"]
    about = {"system": output.system.key, "condition": output.condition}
    return {
        "campaign_explanation": about | {"document": output.document.key},
        "campaign_output_scores": about,
        "campaign_search": {"q": world.texts["topic"].title},
        **{f"{model}_changelist": {"campaign": world.campaign.pk} for model in LISTS},
    }.get(name, {})


def addresses(world, study=None):
    """By route name. With `study`, its own pages alone."""
    found = {}
    for name, pattern in patterns().items():
        if pattern.startswith("/api/"):
            # tests/safety/test_api_routes.py walks these.
            continue
        if study is None or "/study/<" in pattern:
            asked = urlencode(query(name, world))
            found[name] = filled(pattern, arguments(name, world, study)) + (asked and f"?{asked}")
    return found
