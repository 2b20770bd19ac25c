"""What remembering the fixed words of a judge's screen saves, against Django's own loader.

Answers are sent straight to the application, with each loader in turn, and processor time counts.
"""

import copy
import io
import re
import statistics
import time
from urllib.parse import urlencode
from wsgiref.util import setup_testing_defaults

from support.server import scratch_installation

LOADERS = ("evalsite.templates.Loader", "django.template.loaders.cached.Loader")
TURNS, ANSWERS_A_TURN = 20, 20
_HIDDEN_FIELD = re.compile(r'name=\\"(assignment|revision|submission)\\" value=\\"(\w+)')


def post(path: str, **data: str) -> dict[str, str]:
    """Gives the hidden fields of the screen that follows."""
    from evalsite.wsgi import application

    body = urlencode(data).encode()
    environ = {
        "REQUEST_METHOD": "POST",
        "PATH_INFO": path,
        "HTTP_ACCEPT": "application/json",
        "CONTENT_TYPE": "application/x-www-form-urlencoded",
        "CONTENT_LENGTH": str(len(body)),
        "wsgi.input": io.BytesIO(body),
    }
    setup_testing_defaults(environ)
    response = application(environ, lambda status, headers: None)
    response.close()
    assert response.status_code == 200
    return dict(_HIDDEN_FIELD.findall(response.content.decode()))


def milliseconds_a_cycle(path: str, loader: str) -> float:
    from django.conf import settings
    from django.test import override_settings

    templates = copy.deepcopy(settings.TEMPLATES)
    [(_usual, sources)] = templates[0]["OPTIONS"]["loaders"]
    templates[0]["OPTIONS"]["loaders"] = [(loader, sources)]
    with override_settings(TEMPLATES=templates):
        post(path, step="begin")
        form, start = post(path, step="show"), time.process_time()
        for _ in range(ANSWERS_A_TURN):
            form = post(path, step="answer", relevant="1", seconds="1", **form)
        return 1000 * (time.process_time() - start) / ANSWERS_A_TURN


def main() -> None:
    with scratch_installation() as installation:
        paths = iter(installation.open_task_b(texts=ANSWERS_A_TURN + 1, group_size=TURNS))
        installation.set_up_django()
        turns = [
            [milliseconds_a_cycle(next(paths), each) for each in LOADERS] for _ in range(TURNS)
        ]
    for loader, costs in zip(LOADERS, zip(*turns, strict=True), strict=True):
        print(f"{loader:40}{statistics.median(costs):6.2f} ms a cycle")
    ratio = statistics.median(theirs / ours for ours, theirs in turns)
    print(f"With Django's own loader a cycle costs {ratio:.2f}× as much")


if __name__ == "__main__":
    main()
