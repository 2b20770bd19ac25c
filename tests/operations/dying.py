"""`python dying.py PATTERN COMMAND…` is killed just after a statement that fits the pattern."""

import os
import re
import signal
import sys

import django
from django.core.management import call_command
from django.db import connection


def watch(execute, sql, parameters, many, context):
    result = execute(sql, parameters, many, context)
    if re.search(sys.argv[1], f"{sql} {'' if many else parameters}"):
        os.kill(os.getpid(), signal.SIGKILL)
    return result


django.setup()
with connection.execute_wrapper(watch):
    call_command(*sys.argv[2:])
