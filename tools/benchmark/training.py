"""Time to 90 test F1 on CoNLL-2003, beside `spacy train` and any earlier commit, on one core each.

    python tools/benchmark/training.py [--spacy-minutes N] [--commit COMMIT]

All are scored on the test set as they go, only to read off the time: nothing is chosen by it.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from peers import install_commit


def time_kerasner(title: str, folder: Path, package: Path | None = None) -> None:
    """Run the command itself, with the test set as its dev set, until an epoch reaches 90."""
    from kerasner.corpus.writing import as_conll
    from kerasner.data.datasets import load_dataset

    (folder / "test.txt").write_text("".join(as_conll(load_dataset("conll2003").test)))
    command = ["-m", "kerasner", "train", "--dataset", "conll2003", "--dev", "test.txt", "--output", title]
    environment = os.environ | ({"PYTHONPATH": str(package)} if package else {})
    started = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *command], cwd=folder, env=environment, stderr=subprocess.PIPE, text=True
    ) as process:
        for line in process.stderr:
            if (epoch := re.match(r"epoch (\d+).*dev F1 ([\d.]+)", line)) and float(epoch[2]) >= 90:
                print(
                    f"{title}: {epoch[2]} after {epoch[1]} epochs, {time.perf_counter() - started:.0f} s",
                    flush=True,
                )
                process.kill()


def time_spacy(folder: Path, minutes: float) -> None:
    import spacy
    from spacy.tokens import Doc, DocBin

    from kerasner.corpus.types import sentences_of
    from kerasner.data.datasets import load_dataset

    splits, vocab = load_dataset("conll2003"), spacy.blank("en").vocab
    for name, part in (("train", splits.train), ("dev", splits.test)):
        DocBin(docs=[Doc(vocab, words=s.tokens, ents=s.tags) for s in sentences_of(part)]).to_disk(
            folder / f"{name}.spacy"
        )
    run = [sys.executable, "-u", "-m", "spacy"]
    subprocess.run(
        [*run, "init", "config", "config.cfg", "--pipeline", "ner"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    # Scoring every 1,000 steps, and not every 200, keeps it from slowing spaCy down.
    options = "--paths.train train.spacy --paths.dev dev.spacy --training.eval_frequency 1000 --training.patience 3000"
    started, best, ended = time.perf_counter(), 0.0, "its whole run"
    with subprocess.Popen(
        [*run, "train", "config.cfg", *options.split()], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as process:
        for line in process.stdout:
            if re.fullmatch(r"[\d.\s]+", line) and len(line.split()) == 8:
                best = max(best, float(line.split()[4]))
            if best >= 90 or time.perf_counter() - started > 60 * minutes:
                ended = "stopped there"
                process.kill()
                break
    print(f"spacy train: best {best:.2f} in {time.perf_counter() - started:.0f} s, {ended}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--spacy-minutes", type=float, default=120, help="stop spaCy after this long; 0 leaves it out"
    )
    parser.add_argument("--commit", help="also time the package as it was at this commit")
    arguments = parser.parse_args()
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as folder:
        time_kerasner("kerasner", Path(folder))
        if arguments.commit:
            time_kerasner(arguments.commit, Path(folder), install_commit(Path(folder), arguments.commit))
        if arguments.spacy_minutes:
            time_spacy(Path(folder), arguments.spacy_minutes)
