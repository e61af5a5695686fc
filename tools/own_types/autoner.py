"""Turn the copy of BC5CDR in AutoNER's repository (github.com/shangjingbo1226/AutoNER) into files for dictionary.py.

    python tools/own_types/autoner.py AutoNER/data/BC5CDR bc5cdr

This writes dev.jsonl and test.jsonl with the gold labels, and text.jsonl with the raw text's other sentences.
"""

import argparse
import json
from pathlib import Path

from kerasner.corpus.types import Document, Sentence
from kerasner.corpus.writing import as_jsonl
from kerasner.files import write_text
from kerasner.text.tags import Span


def labelled_sentences(path):
    """Read AutoNER's format. A line has a token, an O if that is tied to the token before it, and its type or None."""
    sentences = []
    for token, tie, label in map(str.split, filter(None, path.read_text("utf-8").splitlines())):
        if token == "<s>":
            sentences.append(Sentence(tokens := [], spans := []))
        elif token != "<eof>":
            if label != "None":
                start = spans.pop().start if tie == "O" and spans else len(tokens)
                spans.append(Span(start, len(tokens) + 1, label))
            tokens.append(token)
    return sentences


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path, help="holds raw_text.txt, truth_dev.ck and truth_test.ck")
    parser.add_argument("output", type=Path)
    arguments, held_out = parser.parse_args(), set()
    for part in ("dev", "test"):
        sentences = labelled_sentences(arguments.source / f"truth_{part}.ck")
        write_text(arguments.output / f"{part}.jsonl", "".join(as_jsonl([Document([s]) for s in sentences])))
        held_out |= {"".join(sentence.tokens) for sentence in sentences}
    raw = map(str.split, (arguments.source / "raw_text.txt").read_text("utf-8").split("\n\n"))
    others = [tokens for tokens in raw if tokens and "".join(tokens) not in held_out]
    write_text(arguments.output / "text.jsonl", "".join(json.dumps({"tokens": t}) + "\n" for t in others))


if __name__ == "__main__":
    main()
