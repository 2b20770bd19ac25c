"""Two servers on one database, behind nginx with the manual's own configuration."""

import contextlib
import http.client
import io
import re
import shutil
import socket
import ssl
import subprocess
import time
import zipfile
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

import pytest

from benchmarks.support.judges import HttpJudge, acknowledged, judging
from benchmarks.support.server import Installation, free_port

CONFIGURATION = Path(__file__).parents[2] / "docs" / "nginx.conf"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextlib.contextmanager
def nginx(folder, port, upstream_ports):
    """Gives a TLS context that trusts it."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not program or not shutil.which("openssl"):
        pytest.skip("install nginx and openssl")
    request = (
        "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=test"
    )
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(
        ["openssl", *request.split(), *names], cwd=folder, check=True, capture_output=True
    )
    site = CONFIGURATION.read_text().replace("/etc/ssl/hantei", str(folder))
    assert re.findall(r"^ *server (\S+) ", site, re.MULTILINE) == ["127.0.0.1:8001"]
    site = site.replace("# server ", "server ").replace("listen 443", f"listen 127.0.0.1:{port}")
    site = re.sub(r":800(\d)", lambda found: f":{upstream_ports[int(found[1]) - 1]}", site)
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in TEMPORARY)
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{main} http {{ {scratch}\n{site} }}")
    command = [program, "-e", "stderr", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield ssl.create_default_context(cafile=folder / "certificate.pem")
        finally:
            process.terminate()
        assert "/judge/" not in process.stderr.read()


class Organizer:
    timeout = 60

    def __init__(self, address, tls):
        self.address, self.cookies = address, CookieJar()
        handlers = ProxyHandler({}), HTTPSHandler(context=tls), HTTPCookieProcessor(self.cookies)
        self.opener = build_opener(*handlers)

    def get(self, path):
        return self.opener.open(self.address + path, timeout=self.timeout)

    def post(self, path, **form):
        token = next(cookie.value for cookie in self.cookies if cookie.name == "csrftoken")
        body = urlencode(form | {"csrfmiddlewaretoken": token}).encode()
        return self.opener.open(Request(self.address + path, body, {"Origin": self.address}))


def eventually(attempt):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with contextlib.suppress(URLError):
            if found := attempt():
                return found
        time.sleep(0.1)
    raise AssertionError("It never happened.")


def test_judges_and_organizers_carry_on_when_a_server_dies(with_task_b, tmp_path):
    port, first = free_port(), with_task_b("postgres")
    address = f"https://127.0.0.1:{port}"
    second = Installation(tmp_path / "elsewhere", first.environment["DATABASE_URL"])
    for each in (first, second):
        each.environment |= {
            "HANTEI_URL": address,
            "HANTEI_SECRET_KEY": "the same long key for both of these servers, 0123456789",
            "HANTEI_PROXY": "127.0.0.1",
            "HANTEI_VERBOSE": "1",
        }
    assert "no issues" in first.run("check", "--deploy", "--fail-level", "WARNING")

    with (
        first.serve() as one,
        second.serve() as other,
        nginx(tmp_path, port, [one.port, other.port]) as tls,
    ):
        organizer = Organizer(address, tls)
        assert (
            "max-age"
            in eventually(lambda: organizer.get("/admin/")).headers["Strict-Transport-Security"]
        )
        password = (first.folder / "first-password").read_text().strip()
        organizer.post("/admin/login/", username="organizer", password=password, next="/admin/")
        assert all(cookie.secure for cookie in organizer.cookies)
        job = organizer.post("/admin/judging/study/1/export/").url.removeprefix(address)

        def download():
            link = re.search(r'href="([^"]+\?download)"', organizer.get(job).read().decode())
            return link and organizer.get(link[1]).read()

        export = eventually(download)
        assert "plan.csv" in "".join(zipfile.ZipFile(io.BytesIO(export)).namelist())

        def connect():
            return http.client.HTTPSConnection("127.0.0.1", port, context=tls)

        judges = [HttpJudge(port, path, connect()) for path in first.paths]
        # nginx cannot pass on a request whose reply had begun. The page sends that one again.
        with judging(judges, interval=0.05, resends=1) as cycles:
            eventually(lambda: len(cycles) > 30)
            assert all("POST /judge/[hidden]/ 200" in "".join(each.log) for each in (one, other))
            # The one whose worker made the export, so its files must come from the database.
            maker = one if "(export) started" in "".join(one.log) else other
            maker.process.kill()
            so_far = len(cycles)
            eventually(lambda: len(cycles) > so_far + 30)
        assert download() == export
        with pytest.raises(HTTPError, match="413"):
            organizer.post(first.paths[0], problem="x" * (3 << 20))
    assert first.stored_answers() == acknowledged(judges)


def test_a_server_that_hangs_is_passed_over_before_the_page_gives_up(with_task_b, tmp_path):
    port, installation = free_port(), with_task_b()
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        installation.serve() as server,
        nginx(tmp_path, port, [silent.getsockname()[1], server.port]) as tls,
    ):
        browser, link = Organizer(f"https://127.0.0.1:{port}", tls), installation.paths[0]
        # nginx would wait a minute by itself, and so outlast this.
        browser.timeout = 20
        assert eventually(lambda: browser.get(link)).status == 200
