"""Where a model's graph spends its time, stage by stage, on documents and on single sentences.

    python tools/benchmark/stages.py [MODEL] [--lines N]

The text is CoNLL-2003's dev set with ordinary spacing. The graph is built again with each node named after the line of
array code that made it, and run under onnxruntime's profiler. The profiler adds a little to every node, which is
estimated from an unprofiled run and taken off. It also times the graph without its shortcut for short texts.
"""

import argparse
import json
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import numpy as np
import onnx
import onnxruntime

sys.path.append(str(Path(__file__).parents[1]))
from rawtext import raw_documents, spaced

from kerasner import Tagger
from kerasner.arrays.graph import Graph
from kerasner.console import print_table
from kerasner.corpus.types import sentences_of
from kerasner.data.datasets import load_dataset
from kerasner.modelfile.model_file import ModelFile

STAGES = {
    "Decoding": ["find_entities"],
    "Document context": ["_with_document_context"],
    "Encoder (the LSTM)": ["encode"],
    "Output layer": ["emissions", "is_candidate"],
    "Hashing and looking up words": ["distinct_words", "word_features", "lexicon_codes"],
    "Embedder": ["token_inputs"],
    "Batching sentences": ["score_tokens"],
    "Reading: tokens and sentences": ["read_text", "is_plain", "declare"],
    "Offsets of the entities": ["tagger_outputs"],
}
"""A node belongs to the first stage that has a function which was running when the node was made."""


def with_named_nodes(spec) -> ModelFile:
    """Build the graph with each node named "stage|file:line|number"."""
    make_node, count = onnx.helper.make_node, Counter()

    def named(*arguments, **attributes):
        frames = [frame for frame in traceback.extract_stack() if "kerasner" in frame.filename]
        running = {frame.name for frame in frames}
        stage = next((stage for stage, functions in STAGES.items() if running.intersection(functions)), "")
        caller = next((f for f in reversed(frames) if "arrays" not in Path(f.filename).parts), frames[-1])
        place = f"{stage}|{Path(caller.filename).name}:{caller.lineno}"
        count[place] += 1
        return make_node(*arguments, name=f"{place}|{count[place]}", **attributes)

    with patch.object(onnx.helper, "make_node", named):
        return ModelFile.of(spec)


def seconds(work, tagger) -> float:
    started = time.process_time()
    work(tagger)
    return time.process_time() - started


def profile(file: ModelFile, work) -> tuple[Counter, Counter]:
    """Give the seconds and the number of nodes run for each (stage, line, operator)."""
    plain, sessions, make_session = Tagger(file), [], onnxruntime.InferenceSession
    unprofiled = min(seconds(work, plain) for _ in range(5))
    with tempfile.TemporaryDirectory() as folder:

        def profiled(graph, options, *arguments, **settings):
            options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
            sessions.append(make_session(graph, options, *arguments, **settings))
            return sessions[-1]

        with patch.object(onnxruntime, "InferenceSession", profiled):
            tagger = Tagger(file)
        for _ in range(3):
            work(tagger)
        events = json.loads(Path(sessions[0].end_profiling()).read_text())
    # Loops and branches contain other nodes, so their own times would count twice.
    nodes = [e for e in events if e["cat"] == "Node" and e["args"]["op_name"] not in ("If", "Loop", "Scan")]
    # The least of three runs leaves out the pauses that other processes cause. Times are whole microseconds.
    durations = np.array([event["dur"] for event in nodes]).reshape(3, -1).min(0) / 1e6
    overhead = (durations.sum() - unprofiled) / len(durations)
    times, counts = Counter(), Counter()
    for event, duration in zip(nodes, durations, strict=False):
        key = (*f"{event['name']}||".split("|")[:2], event["args"]["op_name"])
        times[key] += duration - overhead
        counts[key] += 1
    return times, counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?", default="en")
    parser.add_argument(
        "--lines", type=int, default=0, help="also list this many of the costliest lines of code"
    )
    arguments = parser.parse_args()
    dev, spec = load_dataset("conll2003").dev, ModelFile.read(arguments.model).spec()
    documents = [text for text, _ in raw_documents(dev[:100])]
    sentences = [spaced(s.tokens)[0] for s in sentences_of(dev) if len(s.tokens) > 10][::80]
    words = sum(len(sentence.tokens) for sentence in sentences_of(dev[:100]))

    def tag_sentences(tagger):
        return [tagger.tag(sentence) for sentence in sentences]

    file = with_named_nodes(spec)
    profiles = {
        "Documents, µs a word": (*profile(file, lambda tagger: list(tagger.tag_many(documents))), words),
        "One sentence, µs": (*profile(file, tag_sentences), len(sentences)),
    }

    def row(stage):
        def total(values):
            return sum(value for key, value in values.items() if stage in (key[0], "All"))

        (many, _, _), (one, nodes, calls) = profiles.values()
        return [
            stage,
            f"{1e6 * total(many) / words:.2f}",
            f"{1e6 * total(one) / calls:.0f}",
            total(nodes) // calls,
        ]

    print_table(["Stage", *profiles, "Its nodes"], [row(stage) for stage in [*reversed(STAGES), "All"]])
    for title, (times, counts, units) in profiles.items():
        for key, total in times.most_common(arguments.lines):
            print(f"{title}: {1e6 * total / units:7.3f} in {counts[key]:5} nodes", *key)
    with patch.object(Graph, "with_shortcut", lambda _graph, _flag, function: function()):
        taggers = Tagger(file), Tagger(ModelFile.of(spec))

    def ratio(sentence):
        def tag(tagger):
            return tagger.tag(sentence)

        with_shortcut, without = np.median([[seconds(tag, t) for t in taggers] for _ in range(25)], axis=0)
        return with_shortcut / without

    print(
        f"The shortcut saves {1 - np.median(list(map(ratio, sentences))):.0%} of the median sentence's time."
    )


if __name__ == "__main__":
    main()
