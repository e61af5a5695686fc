"""Speed in WebAssembly, beside a quantised BERT in the same onnxruntime-web, on one thread under Node.

    python tools/benchmark/wasm.py --wikigold FOLDER

It needs `npm install` in examples/web, and the BERT that run.py prepares. Our time is from raw text to entities. BERT's
is its network alone, on every twentieth sentence, already split into word pieces. The two take turns, and each figure
is the median over the rounds.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).parents[1]))
from rawtext import raw_documents
from tokenizers import Tokenizer

import kerasner
from kerasner.corpus.types import sentences_of
from kerasner.modelfile.model_file import model_path


def main() -> None:
    """Print a row for each system."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--wikigold", type=Path, required=True, help="a folder with test.txt")
    parser.add_argument("--model", type=model_path, default="en")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--work", type=Path, default=Path("runs/benchmark"))
    given = parser.parse_args()
    bert = given.work / "bert" / "int8.onnx"
    if not bert.exists():
        parser.error(f"{bert} is missing; tools/benchmark/run.py makes it, unless given --quick")
    documents = kerasner.read(given.wikigold / "test.txt").documents
    sentences = [sentence.tokens for sentence in sentences_of(documents)]
    sample = sentences[::20]
    pieces = Tokenizer.from_file(str(bert.with_name("tokenizer.json"))).encode_batch(
        sample, is_pretokenized=True
    )
    job = {
        "model": str(given.model),
        "texts": [text for text, _ in raw_documents(documents)],
        "bert": str(bert),
        "sentences": [sentence.ids for sentence in pieces],
        "rounds": given.rounds,
    }
    script = Path(__file__).with_suffix(".mjs")
    seconds = json.loads(subprocess.check_output(["node", script], input=json.dumps(job).encode()))
    ours, theirs = (
        sum(map(len, read)) / median(seconds[name]) for name, read in (("ours", sentences), ("bert", sample))
    )
    print("| In WebAssembly | Words a second | × BERT | Model MB |\n|---|---|---|---|")
    for name, speed, file in (("kerasner", ours, given.model), ("BERT, int8 ONNX", theirs, bert)):
        print(
            f"| {name} | {float(f'{speed:.2g}'):,.0f} | {speed / theirs:.0f} | {file.stat().st_size / 1e6:.0f} |"
        )


if __name__ == "__main__":
    main()
