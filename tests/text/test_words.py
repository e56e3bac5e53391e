import pytest

from factfold.text.words import WordIndex, mentions


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("painting", "I painted it"),
        ("stories", "a story"),
        ("running", "she runs"),
        ("baking", "I bake"),
        ("classes", "my class"),
        ("donations", "we donated"),
        ("cafe", "au CAFÉ"),
        ("Mochi's", "mochi"),
        ("export format", "export_format"),
        ("東京", "私は東京に住んでいます"),
        ("猫", "我有一只猫"),
        ("किताब", "मेरी किताब"),
        ("the who", "The Who"),
    ],
)
def test_a_query_finds_other_forms_of_its_words(query, text):
    assert (WordIndex([text, "unrelated कुत्ता 犬"]).scores(query) > 0).tolist() == [True, False]


def test_a_word_is_not_cut_down_to_another():
    assert WordIndex(["my career", "my car"]).scores("car").nonzero()[0].tolist() == [1]


def test_rare_words_count_more_and_stop_words_not_at_all():
    scores = WordIndex(["the bug", "the CORS", "the bug", "the end"]).scores("the CORS bug")
    assert scores[1] > scores[0] > scores[3] == 0


def test_a_name_is_mentioned_only_as_whole_words():
    assert mentions("a cat named MOCHI.", "Mochi")
    assert mentions("I use C++ daily", "c++")
    assert not mentions("mochila", "Mochi")
