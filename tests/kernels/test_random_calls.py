from ..random_calls import run


def test_random_calls_give_a_clear_error_or_the_same_bytes_everywhere():
    assert 1500 < run(3000) < 2800
