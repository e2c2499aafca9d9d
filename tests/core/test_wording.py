from solidcoder.core.wording import in_keywords


def test_only_the_callers_own_flags_are_reworded():
    message = "Add --model openai:NAME, or --root DIR; see a--model and x/--model."
    expected = 'Add `model="openai:NAME"`, or --root DIR; see a--model and x/--model.'
    assert in_keywords(message, {"model"}) == expected


def test_a_flags_own_syntax_is_not_made_a_value():
    assert in_keywords("Add --price IN,OUT.", {"price"}) == "Add `price` IN,OUT."
