"""The four experiments of measure.py. Each gives its figures in per cent or in points of F1."""

import random
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import kerasner
from kerasner import Tagger
from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.corpus.splits import Splits, split_into_folds
from kerasner.corpus.types import Document, labels_of, only_types, sentences_of
from kerasner.corpus.writing import as_jsonl
from kerasner.evaluation.predictions import predict
from kerasner.evaluation.scores import score
from kerasner.jobs.fit import fit
from kerasner.jobs.label_errors import search_for_label_errors
from kerasner.text.tags import Span
from kerasner.training.tagger.data import load_data

NAMES = ("PER", "ORG", "LOC")


@dataclass
class Bench:
    """One experiment's setting: a corpus's training and test documents, a seed, and the command's arguments."""

    train: list
    test: list
    seed: int
    arguments: object

    def model(self, documents, **settings):
        """Train on all of the documents, and keep the last epoch."""
        config, data = self.loaded(documents, **settings)
        return Tagger(fit(config, replace(data, splits=Splits(data.whole, [], []))))

    def loaded(self, documents, **settings):
        """Give a run's settings and its data, which is read from files as a user's would be."""
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "train.jsonl")
            file.write_text("".join(as_jsonl(documents)), encoding="utf-8")
            settings |= {"train": [file], "seed": self.seed, "epochs": self.arguments.epochs}
            config = build_config(
                TaggerConfig, assignments=["init=en", *self.arguments.settings], options=settings
            )
            return config, load_data(config)

    def f1(self, tagger):
        """Score on the corpus's own types, in any letter case."""
        spelling = {label.upper(): label for label in labels_of(sentences_of(self.train + self.test))}
        return f1_of(predict(tagger, self.test), spelling)


def f1_of(passages, spelling):
    """Return the F1 in points on the types in `spelling`, which maps each type in capitals to its name."""

    def own(spans):
        return {
            s._replace(label=spelling[s.label.upper()]): 1.0 for s in spans if s.label.upper() in spelling
        }

    scores = score([p._replace(gold=list(own(p.gold)), predicted=own(p.predicted)) for p in passages])
    say(f"precision {100 * scores.precision:.1f}, recall {100 * scores.recall:.1f}, F1 {100 * scores.f1:.1f}")
    return round(100 * scores.f1, 1)


def relabelled(documents, change):
    """Copy the documents, giving each sentence the spans that `change` returns for it."""
    return [Document([replace(s, spans=change(s)) for s in d.sentences]) for d in documents]


def tokens_in(documents):
    return sum(len(sentence.tokens) for sentence in sentences_of(documents))


def suggestions(bench):
    """Label sentence by sentence, in rounds of a fifth of the tokens that a random fifth of the corpus has."""
    pool = [Document([sentence]) for sentence in sentences_of(bench.train)]
    fifth = random.Random(bench.seed).sample(pool, len(pool) // 5)
    target, budget = bench.f1(bench.model(fifth)), tokens_in(fifth)
    by_text = {" ".join(document.sentences[0].tokens): document for document in pool}
    types = sorted(labels_of(sentences_of(pool)))
    tagger, labelled, curve = Tagger.load(), [], [(0.0, 0.0)]
    while curve[-1][1] < target and len(curve) <= 5:
        for task in kerasner.suggest(
            model=tagger, texts=by_text, count=len(fifth), labelled=labelled or None, types=types
        ).tasks:
            if tokens_in(labelled) < budget * len(curve) / 5:
                labelled.append(by_text[task.text])
        tagger = bench.model(labelled)
        curve.append((100 * tokens_in(labelled) / budget, bench.f1(tagger)))
        say(f"{curve[-1][0]:.0f}% of the fifth's tokens give F1 {curve[-1][1]}; the fifth gives {target}")
    shares, scores = zip(*curve[-2:], strict=True)
    needed = round(float(np.interp(target, scores, shares)), 1) if scores[1] >= target else None
    return {"F1 of a random fifth": target, "% of its tokens needed": needed}


def partial_labels(bench):
    """Drop half of the entities at random, and train with the unmarked tokens as unknown and as O."""
    rng = random.Random(bench.seed)
    half = relabelled(bench.train, lambda sentence: [span for span in sentence.spans if rng.random() < 0.5])
    return {
        "F1, the rest unknown": bench.f1(bench.model(half, partial="entities")),
        "F1, the rest read as O": bench.f1(bench.model(half)),
        "F1, full labels": bench.f1(bench.model(bench.train)),
    }


def keep_types(bench):
    """Add the corpus's types to `en`, and score its old types on WikiGold before and after."""
    wikigold = kerasner.read(bench.arguments.data / "wikigold" / f"{bench.arguments.on}.txt").documents
    wikigold = [Document(only_types(document.sentences, NAMES)) for document in wikigold]
    extended, names = bench.model(bench.train, keep_types=True), dict(zip(NAMES, NAMES, strict=True))
    return {
        "WikiGold F1 before": f1_of(predict(Tagger.load(), wikigold), names),
        "WikiGold F1 after": f1_of(predict(extended, wikigold), names),
        "F1 on the new types": bench.f1(extended),
    }


def label_errors(bench):
    """Corrupt 2% of the entities, and measure the precision of the top N suspected label errors.

    A corrupted entity is dropped, given another type, or moved at one boundary, each with the same probability. N is
    the number of corrupted entities, or 100 if that is less.
    """
    rng, documents = random.Random(bench.seed), relabelled(bench.train, lambda sentence: list(sentence.spans))
    original = {id(sentence): set(sentence.spans) for sentence in sentences_of(documents)}
    labels = sorted(labels_of(sentences_of(documents)))
    entities = [(sentence, span) for sentence in sentences_of(documents) for span in sentence.spans]
    corrupted = rng.sample(entities, round(0.02 * len(entities)))
    for sentence, span in corrupted:
        tags, (start, end, label) = sentence.tags, span
        edges = [(start + 1, end), (start, end - 1)] * (end - start > 1)
        edges += [(start - 1, end)] * (tags[start - 1 : start] == ["O"]) + [(start, end + 1)] * (
            tags[end : end + 1] == ["O"]
        )
        retyped = [Span(start, end, rng.choice([other for other in labels if other != label]))]
        wrong = rng.choice([[], retyped, [Span(*rng.choice(edges), label)] if edges else retyped])
        sentence.spans = sorted([other for other in sentence.spans if other != span] + wrong)
    folds = split_into_folds(documents, bench.arguments.folds)
    with tempfile.TemporaryDirectory() as store:
        found = search_for_label_errors(*bench.loaded(documents), folds, Path(store))
    first = [error.mistake for error in found[: min(100, len(corrupted))]]
    hits = sum(
        any(
            m.passage.sentence is sentence and s.start < span.end and span.start < s.end
            for m in first
            for s in filter(None, [m.predicted, *m.gold])
        )
        for sentence, span in corrupted
    )
    likely = [error.mistake for error in found if error.is_likely]
    restoring = sum(m.predicted in original[id(m.passage.sentence)] for m in likely)
    return {
        "N": len(first),
        "% of the first N that were corrupted": round(100 * hits / len(first), 1),
        "fixes with evidence above 0": len(likely),
        "% of those that restore the original label": round(100 * restoring / max(len(likely), 1), 1),
    }


ROWS = {
    "suggest": suggestions,
    "partial": partial_labels,
    "keep-types": keep_types,
    "label-errors": label_errors,
}
