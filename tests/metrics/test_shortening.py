from metrics.shortening import first_few, start_of


def test_only_what_is_cut_gets_a_mark():
    assert [first_few(range(count), 2) for count in range(4)] == ["", "0", "0, 1", "0, 1, …"]
    assert [start_of(text, 2) for text in ("", "日本", "日本語")] == ["", "日本", "日本…"]
