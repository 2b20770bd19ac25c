import pytest
from django.core.exceptions import ImproperlyConfigured

from evalsite.environment import postgres_database, proxy_address, public_address


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("", ""),
        (" HTTPS://Judge.Example.org:443/ ", "https://judge.example.org"),
        ("http://192.168.1.20:8080", "http://192.168.1.20:8080"),
        ("http://[::1]:80", "http://[::1]"),
    ],
)
def test_an_address_becomes_the_origin_that_a_browser_sends(typed, origin):
    assert public_address(typed) == origin


@pytest.mark.parametrize(
    ("check", "typed", "message"),
    [
        (public_address, "judge.example.org", "not a web address"),
        (public_address, "judge.example.org:8000", "not a web address"),
        (public_address, "http://judge.example.org:80x", "not a web address"),
        (public_address, "https://example.org/hantei", "whole host"),
        (public_address, "http://0.0.0.0:8000", "--host"),
        (public_address, "https://判定.example", "xn--"),
        (proxy_address, "localhost", "not one IP address"),
        (postgres_database, "db.example.org/hantei", "not a PostgreSQL address"),
        (postgres_database, "sqlite:///hantei.db", "HANTEI_DATA"),
        (postgres_database, "postgres://me:secret#1@db/hantei", "%23"),
        (postgres_database, "postgres://me:secret/1@db/hantei", "%2F"),
        (postgres_database, "postgres://me:12/secret@db/hantei", "%2F"),
        (postgres_database, "postgres://me:secret@db", "names no database"),
    ],
)
def test_a_slip_is_named_without_the_password(check, typed, message):
    with pytest.raises(ImproperlyConfigured, match=message) as refusal:
        check(typed)
    assert "secret" not in str(refusal.value)


def test_an_escaped_password_and_options_reach_the_driver():
    found = postgres_database("postgresql://me:a%23b%2Fc%40@db:5433/hantei?sslmode=require")
    assert (found["PASSWORD"], found["HOST"], found["PORT"]) == ("a#b/c@", "db", 5433)
    assert found["OPTIONS"] == {"connect_timeout": 5, "sslmode": "require"}


def test_a_missing_driver_names_the_extra(monkeypatch):
    monkeypatch.setattr("evalsite.environment.find_spec", lambda name: None)
    with pytest.raises(ImproperlyConfigured, match=r"\[postgres\]"):
        postgres_database("postgres:///hantei")
