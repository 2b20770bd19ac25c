"""An organizer who signs in to a real server, and the process that serves their pages."""

import subprocess
import uuid
from http.cookiejar import CookieJar
from typing import Any
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener


class HttpOrganizer:
    def __init__(self, installation: Any, server: Any) -> None:
        self.address = f"http://127.0.0.1:{server.port}"
        self.cookies = CookieJar()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        password = (installation.folder / "first-password").read_text().strip()
        self.get("/admin/login/")
        self.post("/admin/login/?next=/admin/", username="organizer", password=password)

    def get(self, path: str) -> str:
        return self._page(Request(self.address + path))

    def post(
        self, path: str, *, origin: str = "", files: dict[str, bytes] | None = None, **form: str
    ) -> str:
        """Gives the page that it leads to. Files go into the field `files`."""
        [token] = (cookie.value for cookie in self.cookies if cookie.name == "csrftoken")
        form["csrfmiddlewaretoken"] = str(token)
        parts = {f'name="{name}"': value.encode() for name, value in form.items()}
        parts |= {f'name="files"; filename="{name}"': each for name, each in (files or {}).items()}
        boundary, body = uuid.uuid4().hex, b""
        for name, content in parts.items():
            body += f"--{boundary}\r\nContent-Disposition: form-data; {name}\r\n\r\n".encode()
            body += content + b"\r\n"
        headers = {
            "Origin": origin or self.address,
            "Content-Type": f"multipart/form-data; boundary={boundary}",
        }
        return self._page(Request(self.address + path, body + f"--{boundary}--".encode(), headers))

    def _page(self, request: Request) -> str:
        with self.opener.open(request, timeout=600) as response:
            return response.read().decode()


def organizers_process(server: Any) -> int | None:
    """Its process id, once the server has started it."""
    table = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
    for pid, parent, command in (line.split(maxsplit=2) for line in table.splitlines()):
        if int(parent) == server.process.pid and command.endswith("organizers_process"):
            return int(pid)
    return None
