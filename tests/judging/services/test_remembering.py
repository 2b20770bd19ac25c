import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.utils import translation

from judging.services import remembering
from judging.services.remembering import remembered


@pytest.fixture
def together(monkeypatch):
    """Asks five times, of which the last four are made while the first is being worked out."""

    def ask(version, answers):
        begun, go, runs, callers = threading.Event(), threading.Event(), [], set()

        class Moments:
            count = remembering._moments

            def __next__(self):
                moment = next(self.count)
                callers.add(threading.get_ident())
                return moment

        monkeypatch.setattr(remembering, "_moments", Moments())

        @remembered(4, version)
        def count(study):
            runs.append(seen := len(answers))
            begun.set()
            assert go.wait(60)
            answers.append("during the work")
            return seen

        with ThreadPoolExecutor(5) as pool:
            calls = [pool.submit(count, "a")]
            assert begun.wait(60)
            answers.append("before the others asked")
            calls += [pool.submit(count, "a") for _ in range(4)]
            while len(callers) < 5:
                time.sleep(0.01)
            go.set()
        return runs, [call.result() for call in calls]

    return ask


def test_simultaneous_calls_share_one_run(together):
    assert together(lambda study: None, []) == ([0], [0] * 5)


def test_while_answers_arrive_those_who_wait_share_one_run_that_began_after_they_asked(together):
    answers = []
    assert together(lambda study: len(answers), answers) == ([0, 2], [0, 2, 2, 2, 2])


def test_a_result_is_kept_for_its_arguments_language_and_version_until_it_is_the_oldest():
    runs, versions = [], {"a": 1, "b": 1}

    @remembered(2, versions.get)
    def work(name):
        runs.append(f"{name}{versions[name]} {translation.get_language()}")

    for name, version, language in [
        *[("a", 1, "en")] * 2,
        *[("a", 2, "en"), ("a", 2, "ja"), ("a", 2, "en")],
        *[("b", 1, "en"), ("a", 2, "en"), ("a", 2, "ja")],
    ]:
        versions[name] = version
        with translation.override(language):
            work(name)
    assert runs == ["a1 en", "a2 en", "a2 ja", "b1 en", "a2 ja"]


def test_after_an_error_the_work_is_tried_again_and_no_older_result_is_given():
    divisors = [1]
    inverse = remembered(1, lambda: divisors[-1])(lambda: 1 / divisors[-1])
    assert inverse() == 1
    divisors.append(0)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            inverse()
    divisors.append(4)
    assert inverse() == 0.25
