"""Roles and verdicts, as people spell them."""

import pytest

from inspector.sources.roles import detect_roles, verdict_of


@pytest.mark.parametrize(
    "names",
    [
        ("question", "answer", "contexts", "ground_truth"),
        ("question", "answer", "contexts", "ground_truths"),
        ("user_input", "response", "retrieved_contexts", "reference"),
        ("User Input", "RESPONSE", "retrievedContexts", "Expected-Answer"),
    ],
)
def test_ragas_fields_are_found_in_any_spelling(names):
    roles = detect_roles(dict.fromkeys(sorted(names), "text"))
    assert (roles.question, roles.answer, roles.evidence, roles.expected) == names


def test_verdicts_as_people_type_them():
    assert set(map(verdict_of, ["TRUE", " Correct.", "pass", "C", 1.0])) == {True}
    assert set(map(verdict_of, ["false", "No", "FAIL", "I", 0])) == {False}
    assert set(map(verdict_of, ["", "maybe", None, 0.5, float("nan")])) == {None}


@pytest.mark.parametrize(
    ("example", "is_verdict"), [(True, True), ("FALSE", True), (0, True), ("C", False), (3, False)]
)
def test_correct_may_name_the_right_option(example, is_verdict):
    roles = detect_roles({"question": "Why?", "correct": example})
    assert (roles.verdict, roles.expected) == (
        ("correct", None) if is_verdict else (None, "correct")
    )
