"""Helpers that several test files share."""

import io
import itertools
import json
import os
import re
import subprocess
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from hypothesis import strategies as st

from kerasner.cli import build_app
from kerasner.corpus.types import sentences_of
from kerasner.data.datasets import load_dataset

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests" / "cases"
SHARED_DATA = ROOT.parent / "shared" / "data"
KERASNER = [sys.executable, "-m", "kerasner"]

TINY = {"vectors": "none", "layers": 1, "units": 8, "char_filters": 8, "narrow_to": 0}
"""Settings that train in a few seconds."""

_AWKWARD = [
    *"aZ1 .?'’-@#/:,|\t\n\r\f\0\xad\u0301\u200c\ud83d北。🚀",
    *("n't", "Mr", "The ", "the", "www.", "http://", "'s", "&amp;", "&#39;", "-\n", "\r\n", "NAME:", "   "),
]
ANY_TEXT = st.lists(st.sampled_from(_AWKWARD) | st.characters(), max_size=30).map("".join)
"""Arbitrary Unicode, rich in what the tokeniser's rules look for."""

needs_corpora = pytest.mark.skipif(
    not SHARED_DATA.is_dir(), reason="the public corpora are not in ../shared/data"
)


def cli(*arguments, stdin=None, env=None, cwd=None, ok=True):
    """Run the command as a user would. It must succeed, or with ok=False fail without a traceback."""
    done = subprocess.run(
        [*KERASNER, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        cwd=cwd,
    )
    assert (done.returncode == 0) == ok, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def run_command(*arguments):
    """Run a command in this process, which is far quicker. A user's mistake raises KerasnerError."""
    arguments = list(map(str, arguments))
    with redirect_stdout(io.StringIO()) as printed:
        build_app(arguments)(arguments, standalone_mode=False)
    return printed.getvalue()


def cases(name):
    """The cases in one of the files under tests/cases, for `parametrize`."""
    lines = (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [pytest.param(case, id=case["name"]) for case in map(json.loads, lines)]


def demo_sentences(part="train"):
    return sentences_of(getattr(load_dataset("demo"), part))


def demo_features(**settings):
    """A config for the demo corpus without downloads, and the data prepared for it."""
    from kerasner.config.settings import TaggerConfig
    from kerasner.training.tagger.data import load_data
    from kerasner.training.tagger.prepared import prepare

    config = TaggerConfig(**{"dataset": "demo", "vectors": ["none"], "layers": 1} | settings)
    return config, prepare(config, load_data(config))


def metrics(run):
    return json.loads((run / "metrics.json").read_text())


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def legal_paths(tags, length):
    """Every sequence of tag numbers that spells whole BIOES entities."""
    whole = re.compile(r"(?:O |S-\w+ |B-(\w+) (?:I-\1 )*E-\1 )*")
    paths = itertools.product(range(len(tags)), repeat=length)
    return [path for path in paths if whole.fullmatch("".join(f"{tags[tag]} " for tag in path))]


def operators(file):
    """The domain and type of every node in a model file, also inside its branches and loops."""
    import onnx

    def nodes(graph):
        for node in graph.node:
            yield node
            for attribute in node.attribute:
                yield from nodes(attribute.g)

    return [(node.domain, node.op_type) for node in nodes(onnx.load_from_string(file.graph).graph)]


def python_examples(page):
    """The Python code blocks of a page under docs/."""
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
