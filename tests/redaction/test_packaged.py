"""`Redactor` with the packaged model. These rely only on its rules and on the easiest names."""

import pickle
import re

import pytest

from kerasner import Redactor
from kerasner.text.pieces import PIECE
from support import python_examples


@pytest.fixture(scope="module")
def redactor():
    return Redactor.load()


def test_the_guide_s_example_prints_what_its_comments_say(capsys):
    example = python_examples("redaction.md")[0]
    exec(example, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", example)


def test_the_model_is_told_which_types_to_hide_also_in_another_process(redactor):
    text = "Maria Okafor flew to Germany. Write to mo@example.com."
    assert redactor.redact(text).text == "<PERSON_1> flew to Germany. Write to <EMAIL_1>."
    other = pickle.loads(pickle.dumps(Redactor.load(also=["LOC"], keep=["PERSON"])))
    assert other.redact(text).text.startswith("Maria Okafor flew to <LOC_1>. Write to <EMAIL_1>")


def test_a_card_number_across_a_cut_is_hidden_whole(redactor):
    for before_cut in (5, 10, 15):
        text = " " * (PIECE - before_cut) + "4111 1111 1111 1111 was declined."
        assert redactor.redact(text).text.strip() == "<ID_1> was declined."


def test_an_address_that_quoted_printable_breaks_is_hidden_whole(redactor):
    text = "Content-Transfer-Encoding: quoted-printable\n\nWrite to maria.ok=\nafor@exa=\r\nmple.com today."
    assert redactor.redact(text).text.endswith("Write to <EMAIL_1> today.")
