"""How many person names Presidio hides, and how fast, on our model and in its default set-up.

    python tools/benchmark/redaction.py DATA [--split dev --recall 0 1 2 3 4]

DATA holds wikigold/ and worldwide/, each with dev.txt and test.txt. The default set-up needs spaCy's en_core_web_lg.
The systems take turns on each document, and times are CPU time.
"""

import argparse
import re
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
import tldextract
from presidio_analyzer import AnalyzerEngine
from rawtext import raw_documents

import kerasner
from kerasner.integrations.presidio import offline_analyzer

CORPORA = {"WikiGold": "wikigold", "Worldwide": "worldwide"}
DEFAULT = "Presidio's default"
RECIPE = ["PERSON", "EMAIL_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD"]
MODES = {"Every entity": None, "Persons, mail addresses, phone and card numbers": RECIPE}


def tally(text: str, gold: set, found: list) -> Counter:
    """Count the names, those whose every letter is hidden, the words outside all entities, and those touched."""
    hidden = {at for result in found for at in range(result.start, result.end)}
    labelled = {at for start, end, _ in gold for at in range(start, end)}
    names = [range(start, end) for start, end, label in gold if label in ("PER", "Person")]
    others = [range(*word.span()) for word in re.finditer(r"\w+", text) if word.start() not in labelled]
    return Counter(
        names=len(names),
        hidden=sum(all(at in hidden for at in name if text[at].isalnum()) for name in names),
        others=len(others),
        touched=sum(not hidden.isdisjoint(word) for word in others),
    )


def print_table(analyzers: dict, corpora: dict, entities: list[str] | None) -> None:
    """Run every analyzer over every corpus, and print a row for each."""
    counts = {(name, corpus): Counter() for name in analyzers for corpus in corpora}
    seconds = Counter()
    for corpus, documents in corpora.items():
        for text, gold in documents:
            for name, analyzer in analyzers.items():
                started = time.process_time()
                found = analyzer.analyze(text, "en", entities)
                seconds[name] += time.process_time() - started
                counts[name, corpus] += tally(text, gold, found)
    words = sum(len(text.split()) for documents in corpora.values() for text, _ in documents)
    sizes = [f"{corpus}: {counts[name, corpus]['names']} names" for corpus in corpora]
    print(
        "| |",
        " | ".join(sizes),
        "| Missed | Other words hidden | Words a second | Speed |\n" + "|---" * 7 + "|",
    )
    for name in analyzers:
        own = [counts[name, corpus] for corpus in corpora]
        total = sum(own, Counter())
        print(
            f"| {name} |",
            *(f"{one['hidden'] / one['names']:.1%} |" for one in own),
            f"{total['names'] - total['hidden']} | {total['touched'] / total['others']:.1%} |",
            f"{round(words / seconds[name], -2):,.0f} | {max(seconds.values()) / seconds[name]:.1f}× |",
        )


def main() -> None:
    """Print a table for each choice of entities."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--recall", type=float, nargs="+", default=[0, 3])
    parser.add_argument("--model", default="en")
    parser.add_argument("--no-peer", action="store_true", help="leave out the default set-up")
    given = parser.parse_args()
    # The default set-up would otherwise download a list of domains at its first mail address.
    tldextract.extract = tldextract.TLDExtract(cache_dir=None, suffix_list_urls=())
    tagger = kerasner.Tagger.load(given.model)
    analyzers = {} if given.no_peer else {DEFAULT: AnalyzerEngine()}
    analyzers |= {f"kerasner, recall {r:g}": offline_analyzer(tagger.with_recall(r)) for r in given.recall}
    for analyzer in analyzers.values():
        analyzer.analyze("Ada is at ada@example.com or 212-555-0199.", "en")
    corpora = {
        title: raw_documents(kerasner.read(given.data / folder / f"{given.split}.txt").documents)
        for title, folder in CORPORA.items()
    }
    for title, entities in MODES.items():
        print(f"\n{title}:\n")
        print_table(analyzers, corpora, entities)


if __name__ == "__main__":
    main()
