from hypothesis import given
from hypothesis import strategies as st

from judging.corpus import Corpus, Document
from judging.protocols.scope import Scope
from metrics.text import Passage


def sample(parents, size, seed):
    documents = {str(n): Document(Passage("x", []), parent) for n, parent in enumerate(parents)}
    corpus = Corpus("en", "en", documents, [], {})
    return [int(key) for key in Scope(corpus, {"documents": [], "sample": size}, seed).documents()]


@given(st.lists(st.sampled_from(["", "", "a", "b", "c"]), min_size=1), st.integers(0), st.data())
def test_a_sample_keeps_parents_whole_and_stops_once_it_has_enough(parents, seed, data):
    size = data.draw(st.integers(1, len(parents)))
    drawn = sample(parents, size, seed)
    assert drawn == sorted(set(drawn)) == sample(parents, size, seed)
    taken = {parents[n] for n in drawn} - {""}
    assert all(n in drawn for n, parent in enumerate(parents) if parent in taken)
    assert size <= len(drawn) < size + max([1, *map(parents.count, taken)])


def test_another_seed_draws_another_sample():
    assert sample([""] * 100, 10, seed=1) != sample([""] * 100, 10, seed=2)
