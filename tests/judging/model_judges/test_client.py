"""Faults of a server and of a model, against a stand-in on this machine."""

import gzip
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from benchmarks.support.model_server import MISSING_MODEL, Canned, completion, error
from judging.model_judges import Client, Options, Outcome, Server, ServerError, client
from judging.model_judges.responses import asked_wait
from tests.judging.model_judges.screens import lone_request

YES = {"good": "Yes"}


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch, stand_in):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.00001)
    stand_in.answer = lambda body: YES


def ask(stand_in, *faults, text="A text.", model="judge", url=None, may_call=None, **options):
    stand_in.faults.extend(faults)
    with Client(Server("", url or stand_in.url), model, Options(**options)) as asking:
        return asking.ask(lone_request(text), may_call)


@pytest.mark.slow
def test_a_request_has_the_model_the_settings_and_a_strict_schema(stand_in):
    result = ask(stand_in, Canned(200, completion(YES, prompt_tokens=77)), max_tokens=50)
    assert (result.payload, result.reply) == ({"good": 1}, '{"good": "Yes"}')
    assert (result.prompt_tokens, result.reply_tokens, result.calls[0].model) == (77, 4, "stand-in")
    request = lone_request()
    schema = {"name": "answer", "strict": True, "schema": request.schema}
    assert stand_in.requests[0].body == {
        "model": "judge",
        "messages": request.messages,
        "response_format": {"type": "json_schema", "json_schema": schema},
        "max_tokens": 50,
        "temperature": 0,
    }


FAULTS = {
    "500": ("500", Outcome.SERVER_ERROR),
    "drop": ("drop", Outcome.SERVER_ERROR),
    "not-json": ("not-json", Outcome.SERVER_ERROR),
    "no-choice": (Canned(200, {"choices": [None]}), Outcome.SERVER_ERROR),
    "packed": (
        Canned(
            200, gzip.compress(json.dumps(completion(YES)).encode()), {"Content-Encoding": "gzip"}
        ),
        Outcome.SERVER_ERROR,
    ),
    "this-text": (error(400, "Invalid character in a message."), Outcome.SERVER_ERROR),
    "garbage": ("garbage", Outcome.INVALID),
    "empty": (Canned(200, completion(None)), Outcome.INVALID),
    "unstorable": (Canned(200, completion("\0\ud800")), Outcome.INVALID),
    "refusal": ("refusal", Outcome.REFUSED),
    "filtered": (error(400, "Filtered.", code="content_filter"), Outcome.REFUSED),
    "valid-but-filtered": (Canned(200, completion(YES, "content_filter")), Outcome.REFUSED),
    "valid-but-cut-off": (Canned(200, completion(YES, "length")), Outcome.CUT_OFF),
    "endless": ("endless", Outcome.CUT_OFF),
}


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "outcome"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_retried_and_then_fails_with_no_answer(stand_in, fault, outcome):
    failed = ask(stand_in, *[fault] * 5)
    assert (failed.outcome, failed.payload, len(stand_in.requests)) == (outcome, None, 3)
    assert failed.reason
    assert b"\0" not in (failed.reply + failed.reason).encode()
    mended = ask(stand_in)
    assert [each.outcome for each in mended.calls] == [outcome, outcome, Outcome.ANSWERED]
    assert mended.payload == {"good": 1}


@pytest.mark.parametrize("fault", ["hang", "drip"])
def test_a_reply_that_never_ends_times_out(stand_in, fault):
    result = ask(stand_in, fault, fault, timeout=0.1, attempts=2)
    assert [each.outcome for each in result.calls] == [Outcome.TIMED_OUT] * 2


def test_a_model_is_told_what_was_wrong_and_every_call_is_counted(stand_in):
    result = ask(stand_in, Canned(200, completion({"good": "Maybe"}, prompt_tokens=999)))
    *_asked, reply, told = stand_in.requests[1].body["messages"]
    assert reply == {"role": "assistant", "content": '{"good": "Maybe"}'}
    assert '$.good must have this form: "Yes" | "No"' in told["content"]
    assert result.prompt_tokens == 999 + result.calls[1].prompt_tokens


@pytest.mark.parametrize(
    "fault",
    [error(400, "It exceeds the available context size."), error(429, "Request too large for it.")],
)
def test_a_screen_that_is_too_long_is_not_sent_again(stand_in, fault):
    assert (ask(stand_in, fault).outcome, len(stand_in.requests)) == (Outcome.TOO_LONG, 1)


def test_an_answer_to_a_shortened_prompt_is_no_answer(stand_in):
    full, longer = (Canned(200, completion(YES, prompt_tokens=count)) for count in (2048, 2065))
    text = "lengthy " * 1500
    assert ask(stand_in, full, full, text=text).outcome == Outcome.TOO_LONG
    assert ask(stand_in, full, longer, text=text).outcome == Outcome.ANSWERED
    first, second = (each.body["messages"][1]["content"] for each in stand_in.requests[2:])
    assert len(second.split()) > len(first.split()) + 10


def test_being_told_to_wait_uses_no_attempt_and_holds_the_other_screens_too(stand_in):
    stand_in.faults.append("429")
    asking = Client(Server("", stand_in.url), "judge", Options(attempts=1))
    with asking, ThreadPoolExecutor() as pool:
        first = pool.submit(asking.ask, lone_request())
        while not (asking._not_before or first.done()):
            time.sleep(0.001)
        assert asking.ask(lone_request()).payload == first.result().payload == {"good": 1}
    refused, *later = (each.at for each in stand_in.requests)
    assert len(later) == 2
    assert min(later) - refused >= 0.2


def test_retry_after_is_a_number_or_a_date():
    assert asked_wait({"retry-after": formatdate(time.time() + 600, usegmt=True)}) > 500
    given = ("7", "1.5", "soon", "-3", "nan", "Sun, 06 Nov 1994 08:49:37 GMT")
    assert [asked_wait({"retry-after": each}) for each in given] == [7, 1.5, 0, 0, 0, 0]


def test_a_server_that_is_still_loading_is_waited_for(stand_in):
    assert ask(stand_in, *[error(503, "Loading model")] * 5).payload == {"good": 1}


def test_waiting_has_an_end(stand_in):
    with pytest.raises(ServerError, match=r"keeps failing.*429"):
        ask(stand_in, *[error(429, "Slow down.")] * 50)
    assert len(stand_in.requests) == client.MOST_WAITS + 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (error(401, "No."), "refused the key"),
        (error(400, "API key not valid."), "refused the key"),
        (error(429, "Pay.", code="insufficient_quota"), "no credit left"),
        (error(429, "Later.", {"Retry-After": "7200"}), "pause of 120 minutes"),
        (error(400, "'temperature' does not support 0."), "'temperature' does not support 0"),
        (Canned(200, "<h1>Welcome</h1>", {"Content-Type": "text/html"}), "ends in /v1"),
    ],
)
def test_a_lasting_fault_ends_the_run_at_once(stand_in, fault, message):
    stand_in.faults.append(fault)
    with Client(Server("", stand_in.url), "judge") as asking:
        for _screen in range(2):
            with pytest.raises(ServerError, match=message):
                asking.ask(lone_request())
    assert len(stand_in.requests) == 1


def test_a_wrong_model_path_or_port_is_named_at_once(stand_in):
    with pytest.raises(ServerError, match="has no model “missing”"):
        ask(stand_in, model=MISSING_MODEL)
    with pytest.raises(ServerError, match="ends in /v1"):
        ask(stand_in, url=stand_in.url.removesuffix("/v1"))
    assert len(stand_in.requests) == 2
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(ServerError, match="No server can be reached") as caught:
            ask(stand_in, url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
    assert len(caught.value.calls) == 1


def test_a_server_that_stays_down_ends_the_run_but_a_failing_model_does_not(stand_in):
    stand_in.faults.extend(["garbage"] * 10 + ["500"] * 10)
    with Client(Server("", stand_in.url), "judge", Options(attempts=1)) as asking:
        for _screen in range(10 + client.MOST_FAILURES - 1):
            assert asking.ask(lone_request()).payload is None
        with pytest.raises(ServerError, match="keeps failing"):
            asking.ask(lone_request())


def test_a_server_that_wants_the_newer_name_for_the_limit_gets_it(stand_in):
    told = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    assert ask(stand_in, told, attempts=1, temperature=None).payload == {"good": 1}
    sent = stand_in.requests[1].body.keys()
    assert sent == {"model", "messages", "response_format", "max_completion_tokens"}


def test_a_cap_holds_for_retries_too(stand_in):
    result = ask(stand_in, "garbage", may_call=iter([True, False]).__next__)
    assert (result.outcome, len(result.calls), len(stand_in.requests)) == (Outcome.STOPPED, 1, 1)


def test_stopping_ends_a_wait(stand_in):
    stand_in.faults.append(error(429, "Later.", {"Retry-After": "600"}))
    with Client(Server("", stand_in.url), "judge") as asking, ThreadPoolExecutor() as pool:
        waiting = pool.submit(asking.ask, lone_request())
        while not (stand_in.requests or waiting.done()):
            time.sleep(0.001)
        asking.stop()
        assert waiting.result().outcome == Outcome.STOPPED
