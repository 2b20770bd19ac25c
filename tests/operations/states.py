"""Looking into an installation's database without Hantei's help."""

import contextlib
import sqlite3


def connect(installation):
    if url := installation.environment["DATABASE_URL"]:
        import psycopg

        return contextlib.closing(psycopg.connect(url, autocommit=True))
    path = installation.folder / "hantei.sqlite3"
    return contextlib.closing(sqlite3.connect(path, isolation_level=None))


def execute(installation, statement):
    with connect(installation) as connection:
        connection.execute(statement)


def contents(installation):
    """Every row of every table."""
    listing = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    if installation.environment["DATABASE_URL"]:
        listing = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    with connect(installation) as connection:
        return {
            name: connection.execute(f"SELECT * FROM {name} ORDER BY 1").fetchall()
            for (name,) in connection.execute(listing).fetchall()
        }
