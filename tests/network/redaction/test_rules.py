import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kerasner.arrays.hashing import code_points
from kerasner.network.redaction.parts import into_parts
from kerasner.network.redaction.rules import LABELS, apply_rules
from kerasner.text.tokens import BREAK, LAST, Tokenizer


def marked(text):
    """Give the text with each stretch that the rules alone hide as <LABEL>."""
    tokens = Tokenizer().apply(code_points(BREAK + text + LAST))
    parts, _ = into_parts(tokens)
    rules = apply_rules(tokens.codes, parts.starts, parts.ends)
    for start, end, rule in zip(parts.starts[::-1], parts.ends[::-1], rules[::-1], strict=True):
        if rule:
            text = f"{text[: parts.origins[start] - 1]}<{LABELS[rule]}>{text[parts.origins[end] - 1 :]}"
    return re.sub(r"(<\w+>)(\s*\1)+", r"\1", text)


VALUES = {
    "EMAIL": [
        "maria.okafor@corp.local", "root@localhost", "o'neil+tag@mail.example.co.uk", "zoë@bücher.example",
        "ann%40example.com", "ann [at] example [dot] com", "ann&#64;example.com", "ann＠example.com",
    ],
    "PHONE": [
        "+1-984-555-0190", "+44 (0)20 7946 0958", "+4915123456789", "(212) 555-0199", "+33 6 12 34\n56 78",
        "212.555.0199x12", "+49 30 1234.5678",
    ],
    "ID": [
        "4111 1111 1111 1111", "4111\u00a01111\u20091111\u202f1111", "4111-2019-\r\n2020-1111", "3782 822463 10005",
        "41\u200b11 1111 1111 1111", "DE89 3704 0044 0532 0130 00", "GB29NWBK60161331926819", "078-05-1120",
        "QQ123456C", "203.0.113.7", "2001:db8::8a2e:370:7334", "fe80:0:0:0:204:61ff:fe9d:f156", "36110/97",
        "00:1A:2B:3C:4D:5E", "123e4567-e89b-12d3-a456-426614174000",
    ],
    "NUMBER": [
        "555-0199", "020 7946 0958", "0612.34.56.78", "030/1234567", "12 34 56 78", "4111111111111111", "X1234567",
        "4 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1", "123.456.789-09", "INV-2024-00123", "٠١٢٣٤٥٦٧٨٩", "212–555\n0199",
    ],
    "SECRET": [
        "sk_" + "live_" + "abcdefghijklmnop", "AKIA" + "EXAMPLE7EXAMPLE7", "eyJhbGciOiJub25lIn0.eyJhIjoxfQ.c2ln",
        "0123456789abcdef" * 2, "aB3dE/fG5hI+jK7lM",
    ],
    "URL": ["https://www.linkedin.com/in/ann-lee", "instagram.com/ann.lee", "example.edu/~alee/cv.html"],
    "PERSON": ["王小明", "محمد الأحمد", "राहुल शर्मा", "Иван Петров", "김민준", "สมชาย", "さくら"],
}  # fmt: skip
HARMLESS = [
    "2024-01-15 10:22:33,123", "2024-01-15T10:22:33.123456+02:00", "15/01/2024 2024/01/16", "20240115T102233Z",
    "[10/Oct/2000:13:55:36 -0700]", '"GET / HTTP/1.1" 200 1234567', "1714655657.812", "1714655657", "sshd[1234567]:",
    "1990-1995", "1998/99", "2019 2020 2021", "$1,250,000.00", "€ 1 250 000", "3.14159265358", "500-1000",
    "12.50 13.75 14.20", "v1.2.3.4", "Chrome/124.0.0.0", "4.18.0-513", "1048576 bytes", "1920x1080", "0x7ffe12345678",
    "6-4 3-6 7-6 6-2", "CVE-2021-44228", "Directive 2004/38/EC", "std::vector", "α = 5 μm", "Nguyễn", "@property",
    "password = getpass()", "report-2024-01-15.csv", "port 52311 ssh2",
]  # fmt: skip


@pytest.mark.parametrize("label", VALUES)
@pytest.mark.parametrize("context", ["{}", "We saw {} today.", "It is {}.", 'a,"{}",b', "2024-01-15 {}\n"])
def test_a_rule_hides_the_whole_value_and_no_more(label, context):
    found = {value: marked(context.format(value)) for value in VALUES[label]}
    assert found == dict.fromkeys(VALUES[label], context.format(f"<{label}>"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("postgres://ann:p#ss@db/main", "postgres://<USERNAME>:<SECRET><EMAIL>/main"),
        ("/login?user=alee&password=tulip&page=2", "/login?user=<USERNAME>&password=<SECRET>&page=2"),
        ('{"api_key": "open sesame"}', '{"api_key": "<SECRET>"}'),
        ("Authorization: Bearer abcdefghijklm4", "Authorization: Bearer <SECRET>"),
        ("/home/alee/notes C:\\Users\\alee\\x", "/home/<USERNAME>/notes C:\\Users\\<USERNAME>\\x"),
        pytest.param("Use eyJ" + "abc-Def_" * 200 + ".x now", "Use <SECRET> now", id="a very long key"),
        ("203.0.113.7:8080", "<ID>:8080"),
    ],
)
def test_a_rule_finds_a_value_by_what_stands_around_it(text, expected):
    assert marked(text) == expected


def test_matches_are_found_in_every_batch_of_a_long_text():
    assert marked("a=1 ann@corp.local, " * 1500) == "a=1 <EMAIL>, " * 1500


def test_dates_amounts_and_versions_are_left():
    assert [text for text in HARMLESS if marked(f"At {text} today") != f"At {text} today"] == []


@given(
    st.lists(st.text("0123456789", min_size=4, max_size=4), min_size=4, max_size=4),
    st.lists(st.sampled_from([" ", "-", "\u00a0", "\n", "\r\n", "  ", " - ", ""]), min_size=3, max_size=3),
)
def test_a_card_is_hidden_however_it_is_spaced(groups, gaps):
    card = "".join(group + gap for group, gap in zip(groups, [*gaps, ""], strict=True))
    assert not re.search(r"\d", marked(f"Use {card}, please."))
