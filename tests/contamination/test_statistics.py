import itertools
import random

import numpy as np
import pytest

from inspector.audits.contamination.demo import SCORES
from inspector.audits.contamination.figures import summarise
from inspector.audits.contamination.isolation import chance_rates, top_outlier_scores
from inspector.audits.contamination.natural_order import natural_order
from inspector.audits.contamination.orders import Scores, orders_of
from inspector.audits.contamination.questions import Question
from inspector.audits.contamination.ranks import original_rank, paired_test, rank_test
from inspector.audits.contamination.rows import FLAGS, Scored, build_rows
from inspector.audits.contamination.summary import caveats, headline
from inspector.files import loads
from tests.contamination.models import made_up_scores


def rows_of(scores, reference=None, options=None):
    def entry(index):
        choices = options[index] if options else [f"{word} {chr(0x410 + index)}" for word in "wxyz"]
        return Scored(
            Question(index, f"Question {index}", tuple(choices), "all"),
            orders_of(len(choices), 120, 0),
            Scores(scores[index]),
            Scores(reference[index]) if reference else None,
        )

    return build_rows([entry(index) for index in range(len(scores))])


def test_the_forest_equals_scikit_learns():
    from sklearn.ensemble import IsolationForest

    generator = np.random.default_rng(0)
    questions = [
        generator.normal(-80, 3, size).round(digits).tolist()
        for size in (2, 6, 24, 24, 120, 720)
        for digits in (0, 8)
    ]
    questions += [[-5.0] * 24, [-5.0] * 23 + [-1.0], [-900 + 1e-5 * step for step in range(24)]]
    for scores, found in zip(questions, top_outlier_scores(questions), strict=True):
        column = np.array(scores)[:, None]
        forest = IsolationForest(n_estimators=100, contamination="auto", random_state=42)
        expected = forest.fit(column).decision_function(column)[column.argmax()]
        assert found == pytest.approx(expected, abs=1e-12)


def test_scenario_b_flags_much_of_pure_noise():
    assert chance_rates(24) == pytest.approx((0.32, 0.55, 0.67), abs=0.045)


@pytest.mark.parametrize(("copies", "trials"), [(1, 1000), (6, 400)])
def test_the_p_value_is_calibrated_on_randomly_reordered_options(copies, trials):
    """The scores are those of a model that really has learnt the original orders."""
    learnt = loads(SCORES.read_bytes())["distilgpt2-tuned"] * copies
    assert rank_test(learnt).p_value < 1e-6
    orders = orders_of(4, 120, 0)
    # Where each order of a file that was reordered by `shuffle` is among the scored ones.
    places = [
        [orders.index(tuple(shuffle[index] for index in order)) for order in orders]
        for shuffle in orders
    ]
    generator = random.Random(0)
    p_values = np.array(
        [
            rank_test([np.take(scores, generator.choice(places)) for scores in learnt]).p_value
            for _ in range(trials)
        ]
    )
    for level in (0.01, 0.05, 0.25, 0.5):
        margin = 3 * (level * (1 - level) / trials) ** 0.5
        assert abs(np.mean(p_values <= level) - level) < margin


def test_the_p_value_is_exact_with_ties_and_mixed_option_counts():
    questions = [[3, 1], [5, 5, 4, 3, 3, 0], [1, 2, 3, 4, 5, 6]]
    p_values = [
        rank_test([[scores[first], *np.delete(scores, first)] for scores, first in choice]).p_value
        for choice in itertools.product(
            *[[(scores, first) for first in range(len(scores))] for scores in questions]
        )
    ]
    for p_value in set(p_values):
        assert np.mean(np.array(p_values) <= p_value) == pytest.approx(p_value, rel=5e-3)


def test_the_paired_test_is_a_sign_test_when_all_differences_are_alike():
    first, last = [2.0, 1.0], [1.0, 2.0]
    test = paired_test([first] * 9 + [last] + [first] * 5, [last] * 9 + [first] + [first] * 5)
    assert test.p_value == pytest.approx(11 / 1024, rel=5e-3)


def test_ties_are_no_evidence():
    flat = [[-7.0 + 1e-9 * (place == 0) for place in range(24)]] * 30
    figures = summarise(rows_of(flat))
    assert original_rank(flat[0]) == 24
    assert figures["all"]["rank_test"]["p_value"] == 1
    assert (
        figures["all"]["not_shuffled"]["flagged"] == figures["all"]["not_shuffled"]["chance"] == 0
    )
    (row,) = rows_of([[0.0, 0.0, *made_up_scores(1, orders=22)[0]]])
    assert row["original_rank"] == 2 and row["outlier_score"] < -0.15
    assert not any(row[flag] for flag in FLAGS)


def test_duplicate_options_and_repeated_questions_are_no_evidence():
    boosted = made_up_scores(3, boost=20)
    entries = [
        Scored(
            Question(index, "Why?", options, "all"), orders_of(4, 120, 0), Scores(boosted[index])
        )
        for index, options in enumerate(
            [("x", "x ", "y", "z"), ("AA", "Aa", "aa", "z"), ("Aa", "AA", "aa", "z")]
        )
    ]
    duplicate, first, repeat = rows = build_rows(entries)
    assert duplicate["duplicate_options"] and not any(duplicate[flag] for flag in FLAGS)
    assert all(first[flag] for flag in FLAGS) and repeat["repeat_of"] == 1
    assert [row["tested"] for row in rows] == [False, True, False]
    figures = summarise(rows)
    assert (figures["duplicate_options"], figures["repeats"]) == (1, 1)
    assert figures["all"]["rank_test"]["p_value"] == pytest.approx(1 / 24, rel=5e-3)


def test_chance_follows_the_option_counts():
    scores = [*made_up_scores(1, orders=2), *made_up_scores(1, orders=24)]
    figures = summarise(rows_of(scores, options=[["p", "q"], ["w", "x", "y", "z"]]))
    assert figures["all"]["not_shuffled"]["chance"] == pytest.approx((1 / 2 + 1 / 24) / 2)
    assert figures["all"]["shuffled"]["-0.2"]["chance"] == pytest.approx(chance_rates(24)[0] / 2)


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ("4|8|16|2sqrt(2)", "numbers"),
        ("π/12|π/6|1/3|none", "numbers"),
        ("150 years|200 years|3 centuries|never", "numbers"),
        ("None|One|Four|Five", "numbers"),
        ("大于150°|小于150°|小于90°|大于90°", "numbers"),
        ("I only|II only|I and II|None", "statements"),
        ("cats|dogs|All of the above.", "refers_to_options"),
        ("cats|dogs|Both (a) and (b)", "refers_to_options"),
        ("cats|dogs|A and B only", "refers_to_options"),
        ("婴儿|幼儿|以上都不是", "refers_to_options"),
        ("True, True|True, False|False, True|False, False", "sequence"),
        ("Sunday|Monday|Tuesday", "sequence"),
        ("Vitamin B12|iron|zinc|calcium", None),
        ("All plants need light|Both parents are carriers|One gene mutates", None),
        ("CO2 is fixed|O2 is released|H2O is split", None),
    ],
)
def test_a_natural_order_is_found_however_the_options_are_ordered(options, kind):
    assert {natural_order(order) for order in itertools.permutations(options.split("|"))} == {kind}


def test_natural_orders_alone_do_not_give_a_verdict():
    scores = made_up_scores(20, boost=20) + made_up_scores(40, seed=1)
    options = [[str(start + step) for step in range(4)] for start in range(10)]
    options += [["agree", "unsure", "disagree", "abstain"]] * 10
    options += [[word + chr(0x410 + index) for word in "wxyz"] for index in range(40)]
    figures = summarise(rows_of(scores, options=options))
    assert figures["natural_order"] == 20
    assert figures["all"]["rank_test"]["p_value"] < 1e-6
    assert figures["verdict"] == "no_evidence"
    assert "any model favours those orders" in " ".join(caveats(figures))


@pytest.mark.parametrize(
    ("questions", "boost", "reference_boost", "verdict", "words"),
    [
        (5, 20, None, "too_few_questions", "No verdict on M: only 5 questions"),
        (60, 0, None, "no_evidence", "No evidence that M"),
        (60, 2, None, "above_chance", "but so would authors"),
        (60, 2, 2, "like_reference", "no evidence of training"),
        (60, 2, 0, "above_reference", "consistent with training"),
        (60, 0, -5, "no_evidence", "No evidence that M"),
    ],
)
def test_the_verdict(questions, boost, reference_boost, verdict, words):
    reference = None if reference_boost is None else made_up_scores(questions, reference_boost, 7)
    figures = summarise(rows_of(made_up_scores(questions, boost), reference))
    assert figures["verdict"] == verdict
    assert words in headline(figures, "M", "R")
