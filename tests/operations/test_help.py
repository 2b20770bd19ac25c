"""`hantei --help`, which lists the commands without loading them."""

import subprocess
import sys

from django.core import management

from benchmarks.support.server import MANAGE


def test_it_lists_what_django_would_run_and_loads_none_of_it():
    command = [sys.executable, "-X", "importtime", MANAGE, "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)

    expected = []
    for name, app in sorted(management.get_commands().items()):
        if app in ("judging", "metrics"):
            text = management.load_command_class(app, name).help
            assert text, name
            expected.append(f"{name} {text.split('. ')[0].rstrip('.')}.")
    assert "serve Runs the server, for organizers and judges." in expected
    assert done.stdout.split("\n\n")[1].split() == " ".join(expected).split()

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "evalsite.cli" in imported
    assert not imported & {"numpy", "pandas", "django.db"}
