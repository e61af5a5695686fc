"""Write the demo corpus: made-up sentences, model-written and model-labelled, filled with names.

Dev and test use sentence patterns and names that train lacks, as well as some that it has.
"""

import random
import re
from pathlib import Path

from kerasner.corpus.types import Document, Sentence
from kerasner.corpus.writing import as_conll
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer

GIVEN = """Ada Amara Anders Beatriz Carlos Chen Dara Elena Emeka Farid Grace Hana Ivan Jonas Kavya Lars Leila Marco
Maria Mei Nadia Noah Olga Omar Priya Rafael Rosa Samuel Sofia Tariq Tomas Uma Victor Wei Yara Yusuf Zoe John Anna"""
FAMILY = """Abara Bergstrom Castell Duarte Eklund Fontaine Garrido Halloran Ishida Jansen Kowal Lindqvist Moreau
Nakata Okoro Petrov Quinlan Rahimi Santoro Tanaka Ulrich Varga Whitlock Yilmaz Zeller Brennan Osei Novak Hale"""
PLACES = """Lisbon, Nairobi, Oslo, Germany, Brazil, New York, Japan, Cairo, Buenos Aires, Canada, Mumbai, Paris,
South Africa, Vienna, Peru, Hong Kong, London, Kenya, Seoul, New Zealand, Madrid, Toronto, Norway, Lagos, France,
San Diego, Berlin, India, Cape Town, Chile, Tokyo, Dublin, Egypt, Sri Lanka, Warsaw, Italy, Bogotá, Sydney"""
FIRMS = """Altamira Brightwater Corvane Dunmore Eastgate Ferrox Greenfell Halcyon Ironbridge Juniper Kestrel Lumora
Meridale Northwind Oakhaven Pinecrest Quillon Redfern Solvik Tessera Umbria Vantor Westbrook Zephyra"""
KINDS = "Bank, Airlines, Labs, Motors, Group, University, Foods, Energy, Ltd., Institute, Systems, Press"
OTHERS = """German, Brazilian, French, Japanese, Kenyan, Italian, Canadian, Spanish, Indian, Dutch, Korean, Irish,
Norwegian, Polish, Swedish, Mexican, Greek, Turkish"""
PATTERNS = """PER flew to LOC.
PER flew to LOC on Monday.
Flights to LOC resumed after the storm.
PER joined ORG last year.
ORG opened an office in LOC.
She moved to LOC to work for ORG.
"We are not done yet," said PER, who runs ORG.
The MISC team arrived in LOC late at night.
Shares of ORG fell 3.5 percent on Friday.
LOC's exports rose in March.
PER met PER in LOC.
A MISC court fined ORG for late reports.
It rained all week.
The meeting was moved to Tuesday.
ORG and ORG agreed to merge.
According to PER, the bridge will open in June.
PER, a MISC engineer, won the prize.
The train from LOC to LOC was late again.
He thanked PER for the help.
Prices in LOC haven't changed since January.
ORG hired PER as its new director.
Nobody expected the results so soon.
PER was born in LOC and studied at ORG.
A spokesman for ORG declined to comment.
Many MISC farmers sell their fruit in LOC.
Yesterday PER told reporters that talks would go on.
Please send the report to PER by Thursday.
They spent two weeks in LOC with PER.
The museum in LOC shows MISC paintings.
ORG's profits doubled, PER said.
PER lives near LOC.
We ordered the parts from ORG in April.
Heavy snow closed roads across LOC.
After lunch, PER called ORG.
The MISC minister will visit LOC in May.
Our next train leaves at 10:30.
PER works at ORG in LOC.
Workers at ORG went on strike.
Has PER ever been to LOC?
This is the first MISC film to win since 2009."""


def main() -> None:
    rng = random.Random(0)
    folder = Path(__file__).resolve().parents[1] / "kerasner" / "data" / "demo"
    written = set()
    for part, count, share in (("train", 400, 0.85), ("dev", 80, 1), ("test", 80, 1)):

        def pick(text: str, separator: str = r"\s+", share: float = share) -> str:
            choices = re.split(separator, text)
            return rng.choice(choices[: int(share * len(choices))])

        names = {
            "PER": lambda: rng.choice([f"{pick(GIVEN)} {pick(FAMILY)}"] * 2 + [pick(GIVEN), pick(FAMILY)]),
            "LOC": lambda: pick(PLACES, r",\s+"),
            "ORG": lambda: rng.choice([pick(FIRMS) + " " + pick(KINDS, ", ")] * 3 + [pick(FIRMS)]),
            "MISC": lambda: pick(OTHERS, r",\s+"),
        }
        sentences = []
        while len(sentences) < count:
            sentence = Sentence([], [])
            for word in Tokenizer()(pick(PATTERNS, "\n")).words:
                tokens = names[word]().split() if word in names else [word]
                if word in names:
                    sentence.spans.append(
                        Span(len(sentence.tokens), len(sentence.tokens) + len(tokens), word)
                    )
                sentence.tokens += tokens
            if (key := tuple(sentence.tokens)) not in written or (part == "train" and not sentence.spans):
                written.add(key)
                sentences.append(Document([sentence]))
        note = "# Made-up sentences, model-written and model-labelled. See tools/make_demo.py.\n"
        (folder / f"{part}.conll").write_text(note + "".join(as_conll(sentences)), encoding="utf-8")


if __name__ == "__main__":
    main()
