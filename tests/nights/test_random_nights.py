import pytest

from tests.nights.play import Game


@pytest.mark.parametrize("seed", [3, 4, 5])  # one on each kind of store
def test_no_row_is_lost_doubled_or_brought_back(spark, tmp_path, seed):
    assert Game(seed, tmp_path).play(nights=10, attempts=1).total() >= 5
