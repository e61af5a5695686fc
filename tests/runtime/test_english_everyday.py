"""The packaged model on text as programs and people really write it.

In each case, `⟦words|TYPE⟧` marks an entity. People, organisations, places and the other marked types are compared.
"""

import re

import pytest

from support import cases

MARKED = re.compile(r"⟦(.*?)\|(\w+)⟧")
KINDS = {
    "escapes": [
        r'{"msg": "Good news.\n⟦Nadia Rahman|PER⟧ starts soon."}',
        r'{"to": "⟦Ren\u00e9e Dubois|PER⟧", "office": "⟦Montr\u00e9al|LOC⟧"}',
        r'{"text": "Thanks,\r\n⟦Victor|PER⟧\r\n"}',
        r'{"rows": "⟦Ian Moss|PER⟧\t⟦Leeds|LOC⟧\n⟦Eva Lind|PER⟧\t⟦Malmo|LOC⟧"}',
        r"print('Welcome back\n⟦Grace Okafor|PER⟧')",
    ],
    "code and markup": [
        "invite(guest='⟦Ines Roca|PER⟧', vip=True)",
        'op=delete actor="⟦Hamid Karimi|PER⟧" code=204',
        "<tr><td>⟦Paul Weber|PER⟧</td><td>⟦Vienna|LOC⟧</td></tr>",
        '<p class="lead">⟦Northgate Foods Ltd|ORG⟧</p> grew.',
        'staff = ["⟦Mei Chen|PER⟧", "⟦Oscar Diaz|PER⟧"]',
    ],
    "two first names": [
        "See you soon, ⟦Nina|PER⟧ & ⟦Felix|PER⟧",
        "⟦Sam|PER⟧ & ⟦Leila|PER⟧ bought a house.",
        "⟦Jack|PER⟧ & ⟦Amira|PER⟧ Baby Shower",
        "A present for ⟦Ben|PER⟧ & ⟦Sofia|PER⟧.",
        "Shares in ⟦Procter & Gamble|ORG⟧ rose.",
    ],
    "zero-width characters": [
        "Forward it to ⟦Na\u200bdia Rah\u200bman|PER⟧.",
        "The office in ⟦Ber\u2060lin|LOC⟧ is closed.",
        "\u202a⟦Paul We\ufeffber|PER⟧\u202c joined the call.",
    ],
    "footnotes": [
        "⟦Ines Roca|PER⟧2, ⟦Paul Weber|PER⟧1,4 and ⟦Mei Chen|PER⟧3",
        "She was raised in ⟦Nairobi|LOC⟧.7 Her father taught there.",
        "According to ⟦Lindqvist|PER⟧21 the rate is lower.",
        "⟦Hamid Karimi|PER⟧¹ and ⟦Eva Lind|PER⟧²",
        "It was first described by ⟦Okafor|PER⟧.33",
    ],
    "money": [
        "The rent went up to ⟦CHF 2,300|MONEY⟧ again.",
        "He sent ⟦Rs 45,000|MONEY⟧ home.",
        "A ticket is ⟦HK$120|MONEY⟧ at the door.",
        "They want ⟦RM 85|MONEY⟧ for delivery.",
        "The bill came to ⟦1.250,00 EUR|MONEY⟧ in the end.",
    ],
    "numeric dates": [
        "Date of birth ⟦23 11 1975|DATE⟧",
        "dob: ⟦19790312|DATE⟧",
        "The lease ends on ⟦31.03.2026|DATE⟧.",
        "Discharged ⟦4/7/21|DATE⟧",
        "Born ⟦02-09-1990|DATE⟧ in ⟦Porto|LOC⟧",
    ],
    "titles and letters": [
        "We thanked Cllr ⟦Ian Moss|PER⟧ for coming.",
        "Ms ⟦Okafor|PER⟧ was not at home.",
        "Later Cpl ⟦Dan Whitlock|PER⟧ arrived.",
        "Signed off by ⟦Eva Lind|PER⟧ MD this morning.",
        "A letter from ⟦Paul Weber|PER⟧ MP arrived.",
    ],
    "software": [
        "Deploy it with Ansible and Jenkins.",
        "The queue in Kafka is full again.",
        "Is Grafana reading from Loki?",
        "This site was made with Hugo and Svelte.",
        "⟦Julia|PER⟧ said that she prefers Rust.",
    ],
    "lists in lower case": [
        "⟦nadia rahman|PER⟧\n⟦paul weber|PER⟧\n⟦mei chen|PER⟧",
        "⟦brazil|LOC⟧\n⟦norway|LOC⟧\n⟦south korea|LOC⟧",
        "⟦peter brown|PER⟧, ⟦susan clark|PER⟧",
        "⟦madrid|LOC⟧\n⟦cairo|LOC⟧",
        "milk\nbread\npaper towels",
    ],
    "places in a row": [
        "Warehouses: ⟦Berlin|LOC⟧ ⟦Madrid|LOC⟧ ⟦Dublin|LOC⟧",
        "The band plays ⟦Boston|LOC⟧ ⟦Chicago|LOC⟧ ⟦Denver|LOC⟧ in the spring.",
        "Take the ⟦Leeds|LOC⟧–⟦Glasgow|LOC⟧ bus.",
        "⟦Sydney|LOC⟧ ⟦New York|LOC⟧ ⟦Singapore|LOC⟧",
        "Shipping to ⟦France|LOC⟧ ⟦Germany|LOC⟧ ⟦Italy|LOC⟧ only.",
    ],
    "emoji and bullets": [
        "Well done ⟦Nina|PER⟧ 👏 ⟦Felix|PER⟧ will be thrilled.",
        "⟦Laura|PER⟧ · ⟦Ahmed|PER⟧ · ⟦Peter|PER⟧",
        "⟦Lisbon|LOC⟧ ✈️ ⟦Toronto|LOC⟧",
        "Night ⟦Sofia|PER⟧ 😴 ⟦Ben|PER⟧ says bye.",
    ],
}
KNOWN_FAILURES = {
    "A present for Ben & Sofia.",
    "According to Lindqvist21 the rate is lower.",
    "Is Grafana reading from Loki?",
    "Julia said that she prefers Rust.",
    "The band plays Boston Chicago Denver in the spring.",
}
"""The cases that the packaged model still gets wrong."""


def as_case(marked):
    """Give the text without its marks, and the marked entities with their offsets."""
    entities = []
    for match in MARKED.finditer(marked):
        start = len(MARKED.sub(r"\1", marked[: match.start()]))
        entities.append({"start": start, "end": start + len(match[1]), "label": match[2]})
    return {"text": MARKED.sub(r"\1", marked), "entities": entities}


def is_right(tagger, case):
    types = {"PER", "ORG", "LOC", *(entity["label"] for entity in case["entities"])}
    found = [{"start": e.start, "end": e.end, "label": e.label} for e in tagger.tag(case["text"])]
    return [entity for entity in found if entity["label"] in types] == case["entities"]


@pytest.mark.parametrize("kind", KINDS)
def test_it_reads_each_kind_of_text(kind, english):
    wrong = [case["text"] for case in map(as_case, KINDS[kind]) if not is_right(english, case)]
    assert set(wrong) <= KNOWN_FAILURES


@pytest.mark.parametrize("case", cases("everyday"))
def test_reported_faults(case, english):
    assert is_right(english, case)
