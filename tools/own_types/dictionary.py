"""Measure a model that is trained from a list of names, against only matching that list.

    python tools/own_types/dictionary.py --names dict_core.txt --text text.jsonl --gold test.txt
    python tools/own_types/dictionary.py --names-in train.txt --sample 0.5 --text train.txt --gold test.txt

Each seed runs `kerasner train --names LIST --text TEXT` with no dev set, and the finished model file is scored on the
gold labels, which training never sees. If the text is the file that the names came from, only its tokens are used.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import kerasner
from kerasner.console import print_table
from kerasner.corpus.types import labels_of, respell_documents
from kerasner.documents.sentences import read_sentences
from kerasner.evaluation.predictions import Passage, predict
from kerasner.evaluation.scores import score
from kerasner.files import write_text
from kerasner.labelling.names import NameList
from kerasner.lexicon.lists import read_names
from kerasner.text.tags import Span
from kerasner.text.tokens import Tokenizer


def chosen_names(arguments, seed):
    """Give the names of each type: all of them, or a sample that differs from seed to seed."""
    if arguments.names:
        pairs = {(name, label) for label, own in read_names(arguments.names).items() for name in own}
    else:
        sentences = kerasner.read(arguments.names_in).sentences
        pairs = {(s.text_of(span), span.label.upper()) for s in sentences for span in s.spans}
    count = round(arguments.sample * len(pairs) if arguments.sample <= 1 else arguments.sample)
    names = defaultdict(list)
    for name, label in random.Random(seed).sample(sorted(pairs), count):
        names[label].append(name)
    return names


def plain_matcher(names, spell):
    """Make a baseline: greedy longest match of the names, with both them and the text spelt by `spell`."""
    types = {tuple(spell(name).split()): label for label, own in sorted(names.items()) for name in own}
    longest = max(map(len, types))

    def find(tokens):
        tokens, spans, start = list(map(spell, tokens)), [], 0
        while start < len(tokens):
            ends = range(min(start + longest, len(tokens)), start, -1)
            end = next((end for end in ends if tuple(tokens[start:end]) in types), None)
            spans += [Span(start, end, types[tuple(tokens[start:end])])] if end else []
            start = end or start + 1
        return spans

    return find


def unlabelled_text(arguments, folder):
    """Give the path of the text to train on. A labelled file is first copied into `folder` without its labels."""
    if arguments.text != arguments.names_in:
        return arguments.text
    records = (json.dumps({"tokens": s.tokens}) + "\n" for s in kerasner.read(arguments.text).sentences)
    write_text(path := folder / "text.jsonl", "".join(records))
    return path


def measure(arguments, seed, folder):
    """Train one model in `folder`, and give its scores and those of three ways of matching, for each gold file."""
    names, text = chosen_names(arguments, seed), unlabelled_text(arguments, folder)
    name_list = NameList(names, Tokenizer())
    name_list.learn_case(read_sentences([str(text)], Tokenizer()))
    finders = {
        "exact matching": plain_matcher(names, str),
        "matching in lower case": plain_matcher(names, str.lower),
        "matching as train does": name_list.find,
    }
    settings = dict(setting.split("=", 1) for setting in arguments.settings)
    started = time.process_time()
    run = kerasner.train(names=names, text=text, output=folder / "run", seed=seed, **settings)
    print(f"seed {seed} took {time.process_time() - started:.0f} s of CPU time")
    scores = {}
    for path in arguments.gold:
        gold = kerasner.read(path)
        respell_documents(gold.documents, {label.upper() for label in labels_of(gold.sentences)})
        for method, find in finders.items():
            scores[path.name, method] = score(
                [Passage(s.tokens, s.spans, dict.fromkeys(find(s.tokens), 1.0), s) for s in gold.sentences]
            )
        scores[path.name, "the model"] = score(predict(run.tagger, gold.documents))
    return {row: (100 * s.precision, 100 * s.recall, 100 * s.f1) for row, s in scores.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--names", type=Path, help="a list, as train takes it")
    source.add_argument("--names-in", type=Path, help="labelled data, whose entities make the list")
    parser.add_argument("--sample", type=float, default=1, help="the number, or share, of names to draw")
    parser.add_argument("--text", type=Path, required=True, help="the unlabelled text")
    parser.add_argument("--gold", type=Path, nargs="+", required=True, help="fully labelled data to score on")
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", dest="settings")
    arguments = parser.parse_args()
    results, table = [], []
    for seed in arguments.seeds:
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(arguments, seed, Path(folder)))
    for row in results[0]:
        columns = list(zip(*(result[row] for result in results), strict=True))
        means = [f"{statistics.fmean(column):.1f}" for column in columns]
        table.append([*row, *means, ", ".join(f"{f1:.1f}" for f1 in columns[2])])
    print_table(["gold", "method", "precision", "recall", "F1", "F1 of each seed"], table, left=(0, 1))


if __name__ == "__main__":
    main()
