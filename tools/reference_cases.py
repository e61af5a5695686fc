"""Write docs/reference-cases.json: each step from text to tags, for the English model."""

import json
from pathlib import Path

import numpy as np

from kerasner import Tagger
from kerasner.runtime.network import Network
from kerasner.text.flat import Text
from kerasner.text.sentences import sentence_starts

TARGET = Path(__file__).resolve().parents[1] / "docs" / "reference-cases.json"
TEXTS = (
    "Ada flew to New York.",
    "Dr. O'Brien didn't join AT&T. Germany’s exports fell 2.5%.",
    "🚀 SÃO PAULO to Bogota\u0301: see https://example.org/a-very-long-address",
)


def reference_cases() -> list[dict]:
    tagger, cases = Tagger.load(), []
    featuriser = tagger.model.featuriser
    for text in TEXTS:
        tokens = featuriser.tokenizer(text)
        flat = Text.of_tokens(tokens.words, np.diff(sentence_starts(text, tokens)))
        ends = flat.lengths.cumsum()[:-1]
        grid = [
            np.pad(row, (0, flat.lengths.max() - len(row))).tolist() for row in np.split(flat.tokens, ends)
        ]
        inputs = {name: values.tolist() for name, values in featuriser.words(flat.words).items()}
        cases.append(
            {
                "text": text,
                "tokens": list(
                    map(list, zip(tokens.words, tokens.starts.tolist(), tokens.ends.tolist(), strict=True))
                ),
                "words": flat.words,
                "inputs": inputs | {"tokens": grid, "lengths": flat.lengths.tolist()},
                "tags": [row.tolist() for row in np.split(Network(tagger.model)(flat)[0], ends)],
                "entities": [list(entity[:3]) for entity in tagger.tag(text)],
            }
        )
    return cases


if __name__ == "__main__":
    TARGET.write_text("[\n" + ",\n".join(map(json.dumps, reference_cases())) + "\n]\n")
