"""Whether Node, the browser and the C program find the entities that Python finds.

    python tools/agreement.py [--text FILE...] [--words N] [--onnxruntime FOLDER]

Without --text it tries 200 mixed documents. Run `npm install` in examples/web first. The C program is built against the
onnxruntime in FOLDER or $ONNXRUNTIME, and left out if there is none.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from itertools import accumulate
from pathlib import Path

from kerasner import Tagger
from kerasner.corpus.types import sentences_of
from kerasner.data.datasets import load_dataset
from kerasner.documents.sentences import read_texts
from kerasner.modelfile.model_file import model_path
from kerasner.text.pieces import PIECE, utf8

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
_AWKWARD = [
    "🚀", "👩🏽‍🔬 Dr. Zoë Müller", "José Álvarez of São Paulo", "Rene\u0301e in Montre\u0301al", "李明在北京大学工作。",
    "\r\n", "\r\n\r\n", "\n", "\t", "\f", "\0", "\ufeff", "\ud83d", "Ada\udc00Lovelace", "محمد في القاهرة", "𝐀𝐝𝐚",
    "AT&amp;T", 'the "New\r\nYork" office', "C:\\Users\\Ada", "ada@example.com", "Johannes-\nburg", "$5.2 million",
]  # fmt: skip
_JOINERS = ["\n\n", "\r\n\r\n", ". ", ".\n", ".\r\n", "\n", " "]
_NAMES_WITH_STOPS = [
    "Today John F. Kennedy returned. ", "To St. Louis. ", "Then J. K. Rowling won. ", "St. Louis mayor J. Doe ",
    "J. F. KENNEDY ",
]  # fmt: skip


def mixed_documents() -> list[str]:
    """Give 200 seeded documents. The long ones are cut at each kind of break, and at none."""
    chance = random.Random(0)
    sentences = [" ".join(sentence.tokens) for sentence in sentences_of(load_dataset("demo").train)]

    def mixed(count: int) -> str:
        return " ".join(chance.choice(chance.choice([sentences, _AWKWARD])) for _ in range(count))

    def long(joiner: str) -> str:
        phrases = (chance.choice(sentences).replace(".", "").strip() for _ in range(800))
        return joiner.join(f"🚀 {phrase}" for phrase in phrases)

    # These just fill one call, or overflow it in the middle of a name.
    edges = ["é " * (PIECE // 3 - 4) + " " * n + "Ada Lovelace" for n in range(1, 5)]
    unbroken = ["x" * n + "北京,🚀Oslo,\ud83dZoë;" * 1700 for n in range(4)]
    stops = [phrase * (PIECE // len(phrase) + 20) for phrase in _NAMES_WITH_STOPS]
    texts = ["", " ", "\r\n", *_AWKWARD, *map(long, _JOINERS), *edges, *unbroken, *stops, mixed(4000)]
    return texts + [mixed(chance.randint(1, 30)) for _ in range(200 - len(texts))]


def in_python(model: Path, texts: list[str], recall: float) -> list[list[tuple]]:
    """Give each text's entities as (start, end, label, text, score), as the other functions do."""
    return [list(map(tuple, found)) for found in Tagger.load(model, recall=recall).tag_many(texts)]


def in_javascript(where: str, model: Path, texts: list[str], recall: float, work: Path) -> list[list[tuple]]:
    """Tag in native `node`, in Node's `wasm` or in the `browser`, and turn the UTF-16 offsets into code points."""
    (work / "texts.json").write_text(json.dumps(texts))
    command = ["node", EXAMPLES / "web/test/entities.js", where, model, work / "texts.json", str(recall)]
    results = []
    for text, found in zip(texts, json.loads(subprocess.check_output(command)), strict=True):
        units = accumulate((1 + (character > "\uffff") for character in text), initial=0)
        points = {unit: point for point, unit in enumerate(units)}
        results.append(
            [(points[e["start"]], points[e["end"]], e["label"], e["text"], e["score"]) for e in found]
        )
    return results


def build_c(onnxruntime: str, work: Path) -> Path:
    """Build the C program, and give its path."""
    settings = [f"ONNXRUNTIME={Path(onnxruntime).resolve()}", f"BUILD={work}"]
    subprocess.run(["make", "--silent", "-C", EXAMPLES / "c", *settings], check=True)
    return work / "tag"


def in_c(program: Path, model: Path, texts: list[str], recall: float, work: Path) -> list[list[tuple]]:
    """Tag with the C program, which must also give each text back."""
    files = [work / f"{number}.txt" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_bytes(utf8(text))
    lines = subprocess.check_output([program, "-r", str(recall), model, *files]).split(b"\n")[:-1]
    records = list(map(json.loads, lines))
    assert [record["text"] for record in records] == texts
    return [[tuple(entity.values()) for entity in record["entities"]] for record in records]


def differences(expected: list[list[tuple]], found: list[list[tuple]]) -> tuple[list[tuple], float]:
    """Give the entities that only one side has, after their text's number, and the widest gap between scores."""
    ours, theirs = (
        {(number, *entity[:4]): entity[4] for number, entities in enumerate(side) for entity in entities}
        for side in (expected, found)
    )
    either = ours | theirs
    differing = [(*key, round(either[key], 3)) for key in sorted(ours.keys() ^ theirs.keys())]
    return differing, max((abs(ours[key] - theirs[key]) for key in ours if key in theirs), default=0)


def main() -> None:
    """Print how far each runtime is from Python."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--text", type=Path, nargs="+", help="text or JSON Lines files")
    parser.add_argument(
        "--words", type=int, default=100_000, help="about how many to take, evenly from the files"
    )
    parser.add_argument("--model", type=model_path, default="en")
    parser.add_argument("--recall", type=float, default=0)
    parser.add_argument("--onnxruntime", default=os.environ.get("ONNXRUNTIME"))
    given = parser.parse_args()
    texts = [] if given.text else mixed_documents()
    for file in given.text or ():
        room = given.words / len(given.text)
        for text in read_texts([file], "utf-8"):
            texts.append(text)
            if (room := room - len(text.split())) <= 0:
                break
    job = given.model, texts, given.recall
    expected = in_python(*job)
    print(f"{len(texts)} texts, {len(' '.join(texts).split()):,} words, {sum(map(len, expected)):,} entities")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        results = {where: in_javascript(where, *job, work) for where in ("node", "wasm", "browser")}
        if given.onnxruntime:
            results["C"] = in_c(build_c(given.onnxruntime, work), *job, work)
    for name, found in results.items():
        differing, gap = differences(expected, found)
        print(
            f"{name}: {len(differing)} entities are on one side only; scores differ by up to {gap:.4f}",
            *differing[:12],
        )


if __name__ == "__main__":
    main()
