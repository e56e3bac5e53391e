"""Lists of people, and requests that must not be taken for more than they say."""

import pytest

from factfold.errors import ConfigError
from factfold.privacy.receipt import Request
from factfold.privacy.subjects import subjects_in


@pytest.mark.parametrize(
    "content",
    [
        b"ana\n\nauth0|17\n",
        b"\xef\xbb\xbfSubject\r\nana\r\nauth0|17",
        b'"ana"\r"auth0|17"\r',
        b'requested,subject\r\n2026-03-30,ana\r\n"March 3, 2026","auth0|17"\r\n,\r\n',
        b"sep=;\nUser ID;why;\nana;a, b;\nauth0|17;;\n",
        "user\ttenant\nana\tdefault\nauth0|17\t\n".encode("utf-16"),
    ],
)
def test_a_list_is_read_as_a_spreadsheet_saves_it(project, content):
    assert subjects_in(content, project.config, "default", "list") == ["ana", "auth0|17"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ana,2026-03-30\nben,2026-03-30\n", "which holds the subjects"),
        (b"ana\nSilva, Ben\n", "Line 2 of list has 2 cell"),
        (b"subject,why\n,asked\n", "names no subject"),
        (b'subject\n"ana\nben\n', "not closed"),
        (b"subject,tenant\nana,acme\n", "another tenant"),
        (b"subject\n1.23457E+15\n", "rounded"),
        (b'["ana"]', "JSON"),
        (b"Jos\xe9\n", "UTF-8"),
    ],
)
def test_a_list_that_is_ambiguous_is_refused_with_the_cause(project, content, cause):
    with pytest.raises(ConfigError, match=cause):
        subjects_in(content, project.config, "default", "list")


@pytest.mark.parametrize(
    "part",
    [
        {"predicate": " "},
        {"fact_id": ""},
        {"entity": "Mochi"},
        {"value": "jazz"},
        {"predicate": "likes", "entity": ""},
        {"predicate": "likes", "fact_id": "1"},
    ],
)
def test_a_blank_or_incomplete_part_does_not_mean_the_whole_person(part):
    with pytest.raises(ConfigError):
        Request(["ana"], "default", **part).check()
