"""Write the tutorial's made-up messages, and the labelled files that stand for a user's corrections.

    python tools/own_types/tutorial_sample.py

Names are drawn with a long tail, so that many in the held-out messages are in no labelled one. Some have a typing
mistake, some are also ordinary words, and many stand where a name of any type could.
"""

import json
import random
import re
import tomllib
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
SAMPLE = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
NAMES = {label: re.split(r",\s+", names) for label, names in SAMPLE["names"].items()}
TEXTS, LABELLED, HELD_OUT, MISTYPED = 1500, 100, 200, 0.15


def name_of(label, rng):
    names = NAMES[label]
    (name,) = rng.choices(names, [1 / (rank + 40) for rank in range(len(names))])
    if len(name) > 5 and rng.random() < MISTYPED:
        at = rng.randrange(1, len(name) - 1)
        return name[:at] + name[at + 1 :]
    return name


def message(rng):
    """Give one message, and its entities as Doccano lists them."""
    parts = SAMPLE["parts"]
    clauses = rng.choice(parts["joins"]).join(rng.sample(parts["clauses"], rng.choice([1, 2, 2])))
    text, entities = rng.choice(parts["openings"]), []
    for number, piece in enumerate(re.split(r"\{(\w+)\}", clauses + rng.choice(parts["endings"]))):
        if number % 2:
            label = rng.choice(list(NAMES)) if piece == "ANY" else piece
            piece = name_of(label, rng)
            entities.append([len(text), len(text) + len(piece), label])
        text += piece
    return text[0].upper() + text[1:] if rng.random() < 0.7 else text, entities


def main():
    rng, messages = random.Random(0), {}
    while len(messages) < TEXTS + HELD_OUT:
        messages.setdefault(*message(rng))
    texts = list(messages)
    for name, own in {"spring.txt": texts[: TEXTS // 2], "summer.txt": texts[TEXTS // 2 : TEXTS]}.items():
        (DOCS / "texts" / name).write_text("".join(f"{text}\n" for text in own), encoding="utf-8")
    for name, own in {"doccano-export.jsonl": texts[:LABELLED], "held-out.jsonl": texts[TEXTS:]}.items():
        records = (
            {"id": at, "text": text, "label": messages[text], "Comments": []}
            for at, text in enumerate(own, 1)
        )
        (DOCS / name).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


if __name__ == "__main__":
    main()
