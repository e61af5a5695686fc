"""How many identifiers a redactor leaves visible, how many other words it hides, and how fast it is.

    python tools/benchmark/redaction.py DATA [--systems kerasner presidio openai] [--sample N]

DATA holds personal/courts.jsonl, personal/synthetic.jsonl, formats/uner-ewt-dev.iob2, worldwide/test.txt and
conll2002-nl/. docs/pii-model.md says where they come from. Presidio's default needs spaCy's en_core_web_lg, and
OpenAI's privacy filter needs the distill extra and a download of 2.8 GB. The systems take turns on each document, on
one thread, and times are CPU time.
"""

import argparse
import json
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1]))
from rawtext import raw_documents

import kerasner

Stretch = tuple[int, int]
System = Callable[[str], Iterable[Stretch]]

PERSONAL = {"Synthetic": "personal/synthetic.jsonl", "Courts": "personal/courts.jsonl"}
NAMED = {
    "Web names": "formats/uner-ewt-dev.iob2",
    "World news names": "worldwide/test.txt",
    "Dutch names": "conll2002-nl/ned.testb",
}
TIMED = "Courts"
_PEOPLE = ("PER", "Person")


class Case(NamedTuple):
    """A text, the identifiers to `hide` with their kinds, and the stretches that may go `either` way."""

    text: str
    hide: list[tuple[int, int, str]]
    either: list[Stretch]


def read_personal(path: Path) -> list[Case]:
    """Read a file that has the fields of a `Case` as JSON on each line."""
    return [Case(**json.loads(line)) for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n")]


def read_named(path: Path) -> list[Case]:
    """Read a tokenised corpus as raw text, in which people must be hidden and other entities may be."""
    return [
        Case(
            text,
            [(start, end, "name") for start, end, label in sorted(entities) if label in _PEOPLE],
            [(start, end) for start, end, _ in entities],
        )
        for text, entities in raw_documents(kerasner.read(path).documents)
    ]


def tally(case: Case, found: Iterable[Stretch]) -> Counter:
    """Count the identifiers, those with a letter or digit left visible, the other words, and those touched."""
    hidden = {at for start, end in found for at in range(start, end)}
    either = {at for start, end in case.either for at in range(start, end)}
    counts = Counter()
    for start, end, kind in case.hide:
        is_visible = any(case.text[at].isalnum() and at not in hidden for at in range(start, end))
        counts.update({"identifiers": 1, "visible": is_visible, kind: 1, f"visible {kind}": is_visible})
    for word in re.finditer(r"\w+", case.text):
        if either.isdisjoint(characters := range(*word.span())):
            counts.update({"others": 1, "touched": not hidden.isdisjoint(characters)})
    return counts


def ours(model: str, recall: float) -> System:
    """Give `Redactor`, with all that it does to a text."""
    redactor = kerasner.Redactor.load(model, recall=recall)
    return lambda text: [entity[:2] for entity in redactor.redact(text).entities]


def model_alone(model: str, recall: float) -> System:
    """Give the model file by itself, which does not hide a name's other occurrences."""
    tagger = kerasner.Tagger.load(model, recall=recall)
    return lambda text: [entity[:2] for entity in tagger.tag(text)]


def presidio() -> System:
    """Give Presidio's default analyzer, with every type that it has."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine

    # It would otherwise download a list of domains at its first mail address.
    tldextract.extract = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())
    analyzer = AnalyzerEngine()
    return lambda text: [(result.start, result.end) for result in analyzer.analyze(text, "en")]


def openai_filter() -> System:
    """Give OpenAI's privacy filter, read token by token at even odds, without its own decoder."""
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained("openai/privacy-filter")
    model = AutoModelForTokenClassification.from_pretrained("openai/privacy-filter").eval()

    def find(text: str) -> list[Stretch]:
        inputs = tokenizer(text, return_offsets_mapping=True, return_tensors="pt")
        offsets = inputs.pop("offset_mapping")[0]
        with torch.inference_mode():
            outside = model(**inputs).logits[0].float().softmax(-1)[:, model.config.label2id["O"]]
        return offsets[outside < 0.5].tolist()

    return find


def measure(systems: dict[str, System], sets: dict[str, list[Case]]) -> dict[tuple[str, str], Counter]:
    """Give the `tally` of each system on each set, with its words and seconds."""
    totals: dict[tuple[str, str], Counter] = defaultdict(Counter)
    for system in systems.values():
        system("Ada is at ada@example.com or 212-555-0199.")
    for title, cases in sets.items():
        for case in cases:
            for name, system in systems.items():
                started = time.process_time()
                found = system(case.text)
                totals[name, title].update(
                    seconds=time.process_time() - started, words=len(case.text.split())
                )
                totals[name, title].update(tally(case, found))
    return totals


def print_tables(
    names: list[str], sets: dict[str, list[Case]], totals: dict[tuple[str, str], Counter]
) -> None:
    """Print the share left visible and the share of other words hidden for each set, then the first by kind."""
    print(
        "| Left visible / other words hidden, % |", " | ".join(names), "|\n" + "|---" * (len(names) + 1) + "|"
    )
    for title, cases in sets.items():
        own = [totals[name, title] for name in names]
        shares = (
            f"{100 * c['visible'] / c['identifiers']:.1f} / {100 * c['touched'] / c['others']:.1f}"
            for c in own
        )
        print(f"| {title} ({own[0]['identifiers']:,}) |", " | ".join(shares), "|")
        kinds = sorted({kind for case in cases for *_, kind in case.hide})
        for kind in kinds * (len(kinds) > 1):
            shares = (f"{100 * counts[f'visible {kind}'] / counts[kind]:.1f}" for counts in own)
            print(f"| - {kind} ({own[0][kind]:,}) |", " | ".join(shares), "|")
    if TIMED in sets:
        speeds = (totals[name, TIMED]["words"] / totals[name, TIMED]["seconds"] for name in names)
        print(
            f"| Words a second, {TIMED.lower()} |",
            " | ".join(f"{round(speed, -1):,.0f}" for speed in speeds),
            "|",
        )


def main() -> None:
    """Measure the chosen systems on the chosen sets."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    every = ["kerasner", "model", "presidio", "openai"]
    parser.add_argument(
        "--systems", nargs="+", choices=every, default=every, help="'model' is the file alone"
    )
    parser.add_argument("--sets", nargs="+", choices=[*PERSONAL, *NAMED], default=[*PERSONAL, *NAMED])
    parser.add_argument("--sample", type=int, help="use only the first N documents of each set")
    parser.add_argument("--model", default="pii")
    parser.add_argument("--recall", type=float, default=0.0)
    given = parser.parse_args()
    makers = {
        "kerasner": lambda: ours(given.model, given.recall),
        "model": lambda: model_alone(given.model, given.recall),
        "presidio": presidio,
        "openai": openai_filter,
    }
    sets = {
        title: (read_personal if title in PERSONAL else read_named)(given.data / (PERSONAL | NAMED)[title])[
            : given.sample
        ]
        for title in given.sets
    }
    print_tables(given.systems, sets, measure({name: makers[name]() for name in given.systems}, sets))
    if "kerasner" in given.systems and TIMED in sets:
        redactor, texts = (
            kerasner.Redactor.load(given.model, recall=given.recall),
            [c.text for c in sets[TIMED]],
        )
        started = time.process_time()
        list(redactor.redact_many(texts))
        speed = sum(len(text.split()) for text in texts) / (time.process_time() - started)
        print(
            f"\nWith all of those documents in one call of redact_many: {round(speed, -1):,.0f} words a second"
        )


if __name__ == "__main__":
    main()
