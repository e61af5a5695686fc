import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner.text.pieces import PIECE, cut_document, cut_sentences
from kerasner.text.schemes import detect_scheme, read_tags
from kerasner.text.tags import from_iob2, to_iob2
from kerasner.text.tokens import Tokenizer
from support import ANY_TEXT, demo_sentences


def split(text, tokenizer=Tokenizer()):  # noqa: B008
    return tokenizer.split([text])[0]


@pytest.mark.parametrize(
    "expected",
    [
        "Mr.| O'Brien| did|n't| go| to| the| U.S.| today|.",
        "AT&T|’s| well-known| $|1,300.50| (|3-1|)|...",
        "I| ca|n't|,| and| DO|N'T|!",
        "see| https://a.org/b?c=1|,| or| a.b@c.org|.",
        "Bogota\u0301| 北|京| co\xadoperate",
    ],
)
def test_tokens_follow_conll(expected):
    assert split(expected.replace("|", "")).words == [part.strip() for part in expected.split("|")]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ('He left. "Why?" She knew.', 3),
        ("Dr. J. Smith met Gen. Lee in St. Louis.", 1),
        ("They are in the U.S. The rest are not.", 2),
        ("She moved to New\nYork last year.", 1),
        ("Head of Sales\nAcme Labs", 2),
        ("Heat to 180°C. Add salt.", 2),
        ("A title\r\n\r\nthe body", 2),
        ("Ann Lee\nAcme Labs\n- one item\n- another", 4),
    ],
)
def test_sentences(text, count):
    assert len(split(text).by_sentence()) == count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It fell in Peru.Then Chile!Nobody knew.", "It fell in Peru .|Then Chile !|Nobody knew ."),
        ("See Mr.Lee at Amazon.Com or in St.Louis.", "See Mr. Lee at Amazon.Com or in St. Louis ."),
        ("Ann Lee\tTom Hay | Oslo    Peru", "Ann Lee|Tom Hay|||Oslo|Peru"),
        ("Name: Ann Lee Date of birth: 1980 Town: Oslo", "Name : Ann Lee|Date of birth : 1980|Town : Oslo"),
        ("New York City: a guide", "New York City : a guide"),
        ("Signed by Ann Lee\nPayment is due in May.", "Signed by Ann Lee|Payment is due in May ."),
        ("She works at the European\nCentral Bank now.", "She works at the European Central Bank now ."),
        (
            "Talks begin in Bonn\nAnn Lee said on Monday that they would last for weeks.",
            "Talks begin in Bonn|Ann Lee said on Monday that they would last for weeks .",
        ),
        ("Try plan B. Ann Lee will.", "Try plan B .|Ann Lee will ."),
        ("AT&amp;T met O&#39;Hara &c; Jos&eacute;", "AT&T met O'Hara & c ; José"),
        (
            "a Lon-\r\n  don, Paris-\nbased, Anglo-\nIrish firm",
            "a Lon\xaddon , Paris-based , Anglo-Irish firm",
        ),
    ],
)
def test_layout(text, expected):
    assert "|".join(map(" ".join, split(text).by_sentence())) == expected


@pytest.mark.parametrize("width", [50, 72, 100])
def test_wrapped_prose_splits_as_it_does_unwrapped(width):
    sentences = [s.tokens for s in demo_sentences() if s.tokens[-1] == "."][:120]
    text = " ".join(" ".join(tokens[:-1]) + "." for tokens in sentences)
    assert split(textwrap.fill(text, width)).by_sentence() == split(text).by_sentence()


@given(ANY_TEXT.filter(lambda text: "&" not in text))
def test_tokens_have_exact_offsets_and_lose_no_letter(text):
    words, starts, ends, _ = split(text)
    letters = [[c for c in word if c.isalnum()] for word in (*words, "".join(words))]
    assert letters == [
        [c for c in text[a:b] if c.isalnum()] for a, b in [*zip(starts, ends, strict=True), (0, None)]
    ]


@given(st.lists(ANY_TEXT, max_size=4))
def test_a_text_splits_the_same_beside_others(texts):
    assert [tokens.by_sentence() for tokens in Tokenizer().split(texts)] == [
        split(t).by_sentence() for t in texts
    ]


def test_an_endless_sentence_is_cut_wherever_it_stands():
    before, endless, _ = Tokenizer().split(["Ann left.", "Yes. " + "on " * 5000, "Bo came."])
    assert [len(tokens) for tokens in before.by_sentence() + endless.by_sentence()] == [3, 2, 2048, 2048, 904]


def test_a_long_document_of_tokens_is_cut_between_sentences_wherever_it_stands():
    long = [["word"] * 20] * 1000
    alone, after_another = (
        [len(d) for group in cut_sentences(documents) for d in group]
        for documents in ([long], [long[:5], long])
    )
    assert alone == after_another[1:] == [327, 327, 327, 19]


def test_the_tokenizer_learns_a_corpus_s_habits():
    tokenizer = Tokenizer.learn([["T", "-", "cell", "Jan's", "@ulo", "enz."]] * 12)
    assert split("B-cell Ulo's @kest enz. x", tokenizer).words == [
        "B",
        "-",
        "cell",
        "Ulo's",
        "@kest",
        "enz.",
        "x",
    ]


@pytest.mark.parametrize("unit", ["Ulo saw Port Vell. ", "no sentence ends here ", "é" * 5000 + " "])
def test_pieces_keep_tokens_whole_whatever_the_blocks(unit):
    text = unit * (1_300_000 // len(unit))
    whole = list(cut_document([text]))
    assert whole == list(cut_document(text[at : at + 9999] for at in range(0, len(text), 9999)))
    assert all(text[piece.offset :].startswith(piece.text) for piece in whole)
    assert [word for piece in whole for word in piece.text.split()] == text.split()
    assert max(len(piece.text.encode()) for piece in whole) <= PIECE
    assert all(piece.text.startswith("Ulo") for piece in whole) == unit.startswith("Ulo")


@given(st.lists(st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B"]), max_size=8))
def test_spans_agree_with_seqeval_and_survive_tags(tags):
    from seqeval.metrics.sequence_labeling import get_entities

    spans = from_iob2(tags)
    assert [(label, start, end - 1) for start, end, label in spans] == get_entities(tags)
    assert read_tags(tags, detect_scheme([tags]))[0] == spans == from_iob2(to_iob2(spans, len(tags)))
