import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import logprobs

from labelcurve.labelers.language_model.completions import read_completion
from labelcurve.labelers.language_model.questions import Prompt, Unanswered

YES_NO = Prompt("", "Is there a hernia?", ("yes", "no"))
GRADES = Prompt(
    "", "What is the BI-RADS grade? Answer with one of: 2, 4, 4a, 4b.", ("2", "4", "4a", "4b")
)


@pytest.mark.parametrize(
    "content",
    [
        "no",
        " No.\n",
        "**No**",
        "No, there is no hernia",
        "No, no hernia is seen",
        "No - the lungs are clear",
        "Answer: no",
        'The answer is "no".',
        '{"answer": "no"}',
        "<think>Yes, I cannot see one.</think>\n\nNO",
    ],
)
def test_an_answer_is_read_however_it_is_dressed(content):
    assert read_completion(content, None, YES_NO) == (0, 1)


@pytest.mark.parametrize(
    "content",
    ["", "Not sure", "No idea", "None", "yes or no", "Yes/No", "Yes, no.", "<think>No", "=1+1"],
)
def test_anything_else_is_unreadable(content):
    assert read_completion(content, None, YES_NO) is Unanswered.UNREADABLE


@pytest.mark.parametrize("content", ["No, I can't give medical advice", "I'm sorry, but no."])
def test_a_refusal_is_not_no(content):
    assert read_completion(content, None, YES_NO) is Unanswered.REFUSED


@pytest.mark.parametrize(
    "content", ["2.5", "24", "4c", "2, 4", "2 or 4", "2-4", "2 - 4", "The grade is not 2"]
)
def test_a_choice_must_stand_whole_and_alone(content):
    assert read_completion(content, None, GRADES) is Unanswered.UNREADABLE


def test_a_choice_may_follow_words_of_the_question_unless_it_was_cut():
    assert read_completion("The BI-RADS grade is **4a**.", None, GRADES) == (0, 0, 1, 0)
    assert read_completion("BI-RADS 4", None, GRADES) == (0, 1, 0, 0)
    assert read_completion("BI-RADS 4", None, GRADES, cut=True) is Unanswered.UNREADABLE


def test_spellings_of_an_answer_add_up_where_it_is_written():
    steps = logprobs(
        {"Answer:": 0.5, "No": 0.5}, {" Yes": 0.4, "yes": 0.2, " no": 0.2, " Not": 0.1, " ": 0.1}
    )
    assert read_completion("Answer: Yes", steps, YES_NO) == pytest.approx((0.75, 0.25))


def test_choices_that_begin_alike_are_told_apart_by_later_tokens():
    steps = logprobs({"4": 0.8, "2": 0.2}, {"a": 0.5, "b": 0.25, ".": 0.25})
    assert read_completion("4a", steps, GRADES) == pytest.approx((0.2, 0.2, 0.4, 0.2))


@pytest.mark.parametrize(
    "steps", [[], "x", [{}], logprobs({"no": 0.9}), [{"token": "yes", "logprob": -1}]]
)
def test_faulty_log_probabilities_leave_the_written_answer(steps):
    assert read_completion("yes", steps, YES_NO) == (1, 0)


_TOKENS = st.sampled_from(["4", "a", "2", " ", ".", "Answer:", '"', "\n", "x", ""])
_SCORED = st.fixed_dictionaries({"token": _TOKENS, "logprob": st.floats()})


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(_SCORED, st.lists(_SCORED, max_size=3)), max_size=3))
def test_whatever_is_said_the_reply_is_a_distribution_or_unanswered(said):
    steps = [{**written, "top_logprobs": others} for written, others in said]
    reply = read_completion("".join(step["token"] for step in steps), steps, GRADES)
    if not isinstance(reply, Unanswered):
        assert (len(reply), sum(reply), min(reply) >= 0) == (4, pytest.approx(1), True)
