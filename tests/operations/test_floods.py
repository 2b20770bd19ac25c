"""Too much and too many, sent to a real server whose memory and processor time are capped."""

import http.client
import sys
from collections import Counter
from urllib.parse import urlencode

import pytest

from benchmarks.support.judges import HttpJudge, acknowledged
from tests.safety.capped import cap

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")

MB = 1 << 20
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def test_the_server_refuses_what_is_past_its_limits_and_goes_on_saving(with_task_b):
    installation = with_task_b()
    # Otherwise each thread reserves 64 MB of addresses, which the cap counts though none is used.
    installation.environment["MALLOC_ARENA_MAX"] = "1"
    with installation.serve() as server:
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)

        def post(path, body=None, **headers):
            connection.request("POST", path, body, FORM | headers)
            with connection.getresponse() as response:
                return response.status, response.read().decode()

        judges = [HttpJudge(server.port, path) for path in installation.paths]
        cap(server.process.pid)

        status, page = post(installation.paths[0], b"x" * 100 * MB)
        assert (status, "more than the 1 MB" in page) == (413, True)
        assert post(installation.paths[0], urlencode(dict.fromkeys(range(10001), "")))[0] == 400
        # Refused for its stated length, before any of it is sent.
        assert post("/admin/judging/campaign/upload/", **{"Content-Length": 258 * MB})[0] == 413
        statuses = Counter(post("/admin/login/", b"")[0] for _ in range(60))
        assert statuses.keys() == {403, 429}
        assert statuses[403] >= 30

        assert judges[0].is_at_a_trial()
        judges[0].answer()
    assert installation.stored_answers() == acknowledged(judges)
