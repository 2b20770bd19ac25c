"""Checking the settings that people type, so that a slip gets one line and not a traceback.

Django is not set up yet, so nothing here can be translated. No message quotes a password.
"""

import ipaddress
from importlib.util import find_spec
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured


def public_address(text: str) -> str:
    """HANTEI_URL as a browser would give it as its origin, or nothing."""
    if not (text := text.strip()):
        return ""
    address = _split(text)
    if not address or address.scheme not in ("http", "https") or not address.hostname:
        fault = "is not a web address"
    elif address.path.strip("/") or address.query or address.fragment or "@" in address.netloc:
        fault = "has more than a host and a port, and Hantei needs the whole host to itself"
    elif address.hostname in ("0.0.0.0", "::"):
        fault = "names no machine, so no link would work. That address belongs after --host"
    elif not address.netloc.isascii() or " " in address.netloc:
        fault = "has a space or a letter outside ASCII. Write such a name in its xn-- form"
    else:
        usual_port = ":443" if address.scheme == "https" else ":80"
        return f"{address.scheme}://{address.netloc.lower().removesuffix(usual_port)}"
    raise ImproperlyConfigured(
        f"HANTEI_URL {fault}. Set it to the address that judges use, such as "
        "https://judge.example.org or http://192.168.1.20:8000."
    )


def proxy_address(text: str) -> str:
    """The server compares it with each sender's address as text, so a name would never match."""
    try:
        return text.strip() and str(ipaddress.ip_address(text.strip()))
    except ValueError:
        raise ImproperlyConfigured(
            "HANTEI_PROXY is not one IP address. Set it to the proxy's, such as 127.0.0.1."
        ) from None


def postgres_database(url: str) -> dict[str, Any]:
    address = _split(url.strip())
    if not url.strip().startswith(("postgres://", "postgresql://")):
        fault = "is not a PostgreSQL address. For SQLite, unset it and use HANTEI_DATA"
    elif not address or "#" in url or "@" in address.path + address.query:
        fault = "cannot be read. In a password, write # as %23, / as %2F, ? as %3F and @ as %40"
    elif not address.path.strip("/"):
        fault = "names no database"
    elif not find_spec("psycopg"):
        raise ImproperlyConfigured(
            "DATABASE_URL is set, but Hantei was installed without PostgreSQL's driver. "
            'Install it with the extra `postgres`, as in: uv tool install ".[postgres]"'
        )
    else:
        database: dict[str, Any] = environ.Env.db_url_config(url.strip())
        options = {"connect_timeout": 5} | database.get("OPTIONS", {})
        return database | {"CONN_HEALTH_CHECKS": True, "OPTIONS": options}
    raise ImproperlyConfigured(
        f"DATABASE_URL {fault}. Its form is postgres://USER:PASSWORD@HOST:PORT/DATABASE."
    )


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        return parts if parts.port != 0 else None
    except ValueError:
        return None
