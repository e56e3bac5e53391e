from factfold.serve.cache import BoundedCache


def test_the_least_recently_used_value_goes_when_the_sizes_pass_the_limit():
    cache, built = BoundedCache(10), []
    for key in ("aaaa", "bbbb", "aaaa", "cccc", "aaaa", "bbbb", "x" * 50, "x" * 50):
        assert cache.get(key, lambda key=key: built.append(key) or key) == key
    assert built == ["aaaa", "bbbb", "cccc", "bbbb", "x" * 50]
