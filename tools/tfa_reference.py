"""Store what tensorflow-addons' CRF functions give, for the tests to compare with.

tensorflow-addons does not import beside Keras 3, so this makes an environment of its own. Use Python 3.11:

    python tools/tfa_reference.py
"""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

TARGET = Path(__file__).resolve().parents[1] / "tests" / "cases" / "tfa.json"


def compute() -> None:
    import numpy as np
    import tensorflow as tf
    import tensorflow_addons as tfa

    rng, cases = np.random.default_rng(0), []
    for size, lengths in ((3, [1, 1]), (4, [5, 1, 3]), (9, [7, 12])):
        emissions = tf.constant(rng.normal(0, 2, (len(lengths), max(lengths), size)).round(2), tf.float32)
        transitions = tf.constant(rng.normal(0, 1, (size, size)).round(2), tf.float32)
        tags = tf.constant(rng.integers(size, size=emissions.shape[:2]), tf.int32)
        with tf.GradientTape() as tape:
            tape.watch(emissions)
            log_norm = tfa.text.crf_log_norm(emissions, lengths, transitions)
        results = {
            "emissions": emissions,
            "transitions": transitions,
            "tags": tags,
            "log_likelihood": tfa.text.crf_log_likelihood(emissions, tags, lengths, transitions)[0],
            "log_norm": log_norm,
            "marginals": tape.gradient(log_norm, emissions),
            "decode": tfa.text.crf_decode(emissions, transitions, tf.constant(lengths))[0],
        }
        cases.append(
            {"lengths": lengths, **{k: v.numpy().astype(float).round(5).tolist() for k, v in results.items()}}
        )
    TARGET.write_text(json.dumps({"tensorflow_addons": tfa.__version__, "cases": cases}) + "\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["--inside"]:
        compute()
    else:
        with tempfile.TemporaryDirectory() as folder:
            venv.create(folder, with_pip=True)
            python = str(Path(folder, "bin", "python"))
            packages = ["tensorflow-cpu==2.15.*", "tensorflow-addons==0.23.0"]
            subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-compile", *packages], check=True)
            subprocess.run([python, __file__, "--inside"], check=True)
