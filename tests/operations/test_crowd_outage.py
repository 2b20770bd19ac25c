"""A crowd's study through a backup, two hours with no server, and a restore."""

import contextlib
import http.client
import secrets
import sqlite3
import time
from urllib.parse import urlencode

CAMPAIGN = """
language = "en"
[studies.crowd]
protocol = "ranking"
size = 2
participants = 2
judges_per_item = 2
recruitment = {crowd = true}
"""


def ask(server, path, **form):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", path, urlencode(form), headers)
        reply = connection.getresponse()
        return reply.status, reply.getheader("Location")


def join(server, path):
    """A newcomer's own link, or nothing if the study is full."""
    return ask(server, path, step="agree", secret=secrets.token_hex(16))[1]


def sql(installation, statement):
    file = installation.folder / "hantei.sqlite3"
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_nobody_gets_anothers_link_or_row(empty, tmp_path):
    (tmp_path / "campaign.toml").write_text(CAMPAIGN)
    (tmp_path / "documents.csv").write_text("document,text\nd1,A story.\n")
    (tmp_path / "outputs.csv").write_text("document,system,text\nd1,a,One.\nd1,b,Two.\n")
    before, after = empty(), empty()
    before.run("import_campaign", tmp_path, "--key", "made-up")
    [public] = before.open_study("made-up/crowd")
    with before.serve() as server:
        early = join(server, public)
        deadline = time.monotonic() + 30
        while not sql(before, "SELECT 1 FROM judging_uptime"):
            assert time.monotonic() < deadline, "The server keeps no record of being up."
            time.sleep(0.1)
        before.run("backup", tmp_path / "backup.zip")
        undone = join(server, public)

    after.run("restore", tmp_path / "backup.zip")
    for table, column in [("arrival", "seen_at"), ("uptime", "started_at"), ("uptime", "seen_at")]:
        sql(after, f"UPDATE judging_{table} SET {column} = datetime({column}, '-2 hours')")
    with after.serve() as server:
        late = join(server, public)
        assert len({early, undone, late} - {None}) == 3
        assert join(server, public) is None
        statuses = [ask(server, link, step="show")[0] for link in (early, undone, late)]
        assert statuses == [200, 404, 200]
