"""Generated texts of the kinds that the open text lacks: the patterns in everyday.txt, records in code, and lists."""

import random
import re
from pathlib import Path

from names import Names
from slots import fill

from kerasner.text.tags import Span

_SLOT = re.compile(r"\{([A-Za-z]+)(?::([^}]*))?\}")
_RECORD_SHARE, _LIST_SHARE = 0.08, 0.14
# The keys under which a record may hold each slot. The vague ones tell the network nothing.
_VAGUE_KEYS = "value text title label name td li p b span div item data"
_KEYS = {
    "{PER}": "name user author owner customer full_name fullName assignee contact patient sender to by manager",
    "{GIVEN}": "first_name firstName given name user",
    "{FAMILY}": "last_name lastName surname family",
    "{LOC}": "city country location town region place origin destination state",
    "{ORG}": "company org employer vendor publisher team",
    "{COMPANY}": "company organization supplier client account",
    "{STAMP}": "date dob created_at updated due",
    "{PRICE}": "price total amount",
    "{ID}": "id ref order_id session token",
    "{MAIL}": "email login",
    "{WORD}": "status type action event kind mode class role",
    "{CAPITALISED}": "status category type",
    "{HEADING}": "title subject heading",
    "{LOGGED}": "msg error message",
    "{JOB}": "role position",
    "{GIVEN} is in {LOC} until {DAY}.": "body note comment message",
    "Ask {PER} about the {THING}": "body note comment description",
}
# How a record starts, writes a field, separates fields and ends.
_SYNTAXES = [
    ("{ ", '"KEY": "VALUE"', ", ", " }"),
    ("[{ ", '"KEY":"VALUE"', ",", "}]"),
    ("{ ", "'KEY': 'VALUE'", ", ", "}"),
    ("{\n  ", '"KEY": "VALUE"', ",\n  ", "\n}"),
    ("const {WORD} = { ", 'KEY: "VALUE"', ", ", " };"),
    ("{WORD} = {CAPITALISED}(", 'KEY="VALUE"', ", ", ")"),
    ("{WORD}.{WORD}(", "KEY='VALUE'", ", ", ")"),
    ("{WORD}(", '"VALUE"', ", ", ");"),
    ("[", "'VALUE'", ", ", "]"),
    ("level={LEVEL} ", 'KEY="VALUE"', " ", " retry=false"),
    ("", "KEY=VALUE", " ", ""),
    ("", 'KEY = "VALUE"', "\n", ""),
    ("", "KEY: VALUE", "\n", ""),
    ("SELECT * FROM {WORD} WHERE ", "KEY = 'VALUE'", " AND ", ";"),
    ("INSERT INTO {WORD} VALUES (", "'VALUE'", ", ", ");"),
    ("", '"VALUE"', ",", ""),
    ("", "<KEY>VALUE</KEY>", "", ""),
    ("<{WORD}>\n  ", "<KEY>VALUE</KEY>", "\n  ", "\n</{WORD}>"),
    ("<{CAPITALISED} ", 'KEY="VALUE"', " ", "/>"),
    ('<div style="margin:0;font-family:Arial">', '<a class="KEY" href="{URL}">VALUE</a>', "<br>", "</div>"),
]
# What a list holds, and the words that may introduce it.
_ITEMS = [
    (
        "{LOC}",
        "Locations: |Cities: |Tour dates |Stops: |We deliver to |Branches in |Flights from |They toured |Visit "
        "|Next up ",
    ),
    ("{LOC}", "Markets: |Countries |Now open in |The trip covers |Route: |Trains call at |Stores: "),
    (
        "{LOC}",
        "She has worked in |Our buses serve |The show visits |We are going to |Hiring in |Available across ",
    ),
    ("{PER}", "Present: |Guests: |Team: |cc |Authors: |Thanks to |Apologies: |Speakers "),
    ("{GIVEN}", "Present: |Coming: |Players: |Invite |Thanks |Rota: "),
    ("{ORG}", "Clients: |Sponsors: |Partners "),
    ("{SOFTWARE}", "Stack: |Tools: |Experience with |Built with |Requires "),
    ("{CAPITALISED}", "Tags: |Topics: |Menu "),
    ("{WORD} {WORD}", "To do: |Keywords: "),
]
_SEPARATORS = ("\n", "\n", "\n- ", " ", " ", " ", ", ", " / ", "; ", " - ", "/", " • ")
_LIST_ENDINGS = ("", "", "", ".", " and more.", " {DATE:this year}.", " {DATE:every week}.", " on {DAY}.")


def everyday_texts(names: Names, count: int, rng: random.Random) -> list[tuple[str, list[Span]]]:
    """Generate labelled texts.

    Args:
        names: The names to fill in.
        count: How many texts to make.
        rng: The source of all choices.

    Returns:
        Each text, with its entities as character offsets.
    """
    lines = Path(__file__).with_name("everyday.txt").read_text(encoding="utf-8").splitlines()[2:]
    written = [line.replace(r"\n", "\n").replace(r"\t", "\t") for line in lines]

    def pattern() -> str:
        draw = rng.random()
        if draw < _RECORD_SHARE:
            return _record_pattern(rng)
        return _list_pattern(rng) if draw < _RECORD_SHARE + _LIST_SHARE else rng.choice(written)

    return [_filled(pattern(), names, rng) for _ in range(count)]


def _filled(pattern: str, names: Names, rng: random.Random) -> tuple[str, list[Span]]:
    text, spans, done = "", [], 0
    for slot in _SLOT.finditer(pattern):
        words, label = (slot[2], slot[1]) if slot[2] else fill(slot[1].upper(), names, rng)
        words = words.lower() if slot[1].islower() else words
        text, done = text + pattern[done : slot.start()], slot.end()
        spans += [Span(len(text), len(text) + len(words), label)] if label else []
        text += words
    return text + pattern[done:], spans


def _record_pattern(rng: random.Random) -> str:
    start, field, separator, end = rng.choice(_SYNTAXES)
    fields = []
    for value in rng.choices([*_KEYS, "{PER}", "{PER}", "{LOC}"], k=rng.randint(1, 3)):
        keys = _VAGUE_KEYS if rng.random() < 0.25 else _KEYS[value]
        fields.append(field.replace("KEY", rng.choice(keys.split())).replace("VALUE", value))
    return start + separator.join(fields) + end


def _list_pattern(rng: random.Random) -> str:
    (item, openings), separator = rng.choice(_ITEMS), rng.choice(_SEPARATORS)
    if separator == " " and item in ("{GIVEN}", "{ORG}"):
        # Two given names in a row look like one full name, and organisations' names have no clear ends.
        separator = ", "
    items = separator.join([item.lower() if rng.random() < 0.25 else item] * rng.randint(3, 5))
    if "\n" in separator or rng.random() < 0.2:
        return items
    opening = rng.choice(openings.split("|"))
    return opening + items + ("" if ":" in opening else rng.choice(_LIST_ENDINGS))
