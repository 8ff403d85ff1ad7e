import itertools
import math

import pytest

from pytest_recon.stats.intervals import (
    balanced_accuracy,
    binomial_cdf,
    grouped_wilson,
    nearest_rank,
    upper_bound,
    wilson,
)
from pytest_recon.stats.paired import difference, holm, mcnemar, sign_flip


def test_wilson():
    assert wilson(26, 40) == pytest.approx((0.495, 0.779), abs=5e-4)
    assert (wilson(0, 7)[0], wilson(7, 7)[1], wilson(0, 0)) == (0, 1, (0, 1))


@pytest.mark.parametrize(
    ("count", "of", "bound"),
    [(0, 90, 0.0327), (5, 30, 0.3190), (3, 3, 1), (0, 0, 1), (50_000, 100_000, 0.5026)],
)
def test_upper_bound(count, of, bound):
    assert upper_bound(count, of) == pytest.approx(bound, abs=1e-4)


def test_binomial_cdf_matches_the_plain_sum():
    for count, rate in itertools.product(range(-1, 42), (0.01, 0.5, 0.9)):
        terms = (math.comb(40, k) * rate**k * (1 - rate) ** (40 - k) for k in range(count + 1))
        assert binomial_cdf(count, 40, rate) == pytest.approx(sum(terms))


def test_nearest_rank():
    values = list(range(1, 101))
    assert [nearest_rank(values, share) for share in (0, 0.07, 0.505, 1)] == [1, 7, 51, 100]


def test_balanced_accuracy_weighs_classes_equally():
    assert balanced_accuracy([("pay", "pay")] * 9 + [("hold", "pay")]) == 0.5
    assert balanced_accuracy([("pay", "pay"), ("pay", "hold")]) is None


def test_copies_of_a_case_do_not_narrow_its_interval():
    right = [True] * 26 + [False] * 14
    assert grouped_wilson(right, range(40)) == wilson(26, 40)
    assert grouped_wilson(right * 5, [*range(40)] * 5) == pytest.approx(wilson(26, 40), abs=0.01)
    assert grouped_wilson([True] * 200, [*range(40)] * 5) == wilson(40, 40)


def test_mcnemar():
    assert (mcnemar(4, 0), mcnemar(0, 4), mcnemar(3, 3), mcnemar(0, 0)) == (0.125, 0.125, 1, 1)
    exact = 2 * sum(math.comb(300, k) for k in range(131)) / 2**300
    assert mcnemar(170, 130) == pytest.approx(exact)


def test_sign_flip_counts_every_pattern():
    nets = [3, -1, 2, 2, 0, 5, -1, 1]
    totals = [abs(sum(signs)) for signs in itertools.product(*[(net, -net) for net in nets])]
    assert sign_flip(nets) == sum(total >= sum(nets) for total in totals) / len(totals)


def test_sign_flip_is_continuous_where_it_stops_counting():
    nets = [1] * 60 + [-1] * 40 + [2] * 55 + [-2] * 45
    assert sign_flip([*nets, 1, -1]) == pytest.approx(sign_flip(nets), abs=0.002)


def test_holm_keeps_order_and_never_reverses_it():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([]) == []


def test_four_packets_better_settles_nothing():
    found = difference([False] * 4 + [True] * 56, [True] * 60)
    assert (found["fixed"], found["broken"], found["p"], found["needed"]) == (4, 0, 0.125, 118)
    assert found["low"] < 0 < found["difference"] < found["high"]


def test_a_group_is_one_piece_of_evidence():
    before, after = [False] * 12 + [True] * 48, [True] * 60
    alone = difference(before, after, [None] * 60)
    grouped = difference(before, after, [index // 3 for index in range(60)])
    assert alone == difference(before, after)
    assert (grouped["groups"], grouped["p"]) == (20, 0.125)
    assert grouped["low"] < 0 < alone["low"]


def test_no_change_is_not_certainty():
    found = difference([True] * 30, [True] * 30)
    assert (found["p"], found["needed"], found["detectable"]) == (1, None, None)
    assert found["low"] < 0 < found["high"]
    assert difference([], [])["of"] == 0
