"""Running a model's graph in onnxruntime, and building the graph's inputs."""

import os
import threading
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np
import onnxruntime

from kerasner.errors import KerasnerError
from kerasner.modelfile.model_file import ModelFile
from kerasner.text.pieces import utf8

Feeds = dict[str, Any]
"""A graph's input arrays, by name."""

# Importing kerasner sets this variable unless the user has, but some Windows builds of onnxruntime ignore it.
if os.environ.get("ORT_DISABLE_TELEMETRY") != "0":
    onnxruntime.disable_telemetry_events()

_SKIPPED_OPTIMISERS = [
    "CommonSubexpressionElimination",
    "ConstantSharing",
    "DoubleQDQPairsRemover",
    "LayerNormFusionL1",
    "Level1_RuleBasedTransformer",
    "MatMulAddFusion",
    "ReshapeFusion",
    "SliceConcatToSpaceToDepthFusion",
    "TransposeOptimizer",
]
"""Passes of onnxruntime that find nothing to do in our graphs, and would take a third of the loading time."""


class _Calls:
    """Counts the running calls into onnxruntime. A fork waits for them, or the child would inherit their locks."""

    def __init__(self) -> None:
        self._lock, self._gate, self._count = threading.Lock(), threading.Lock(), 0
        self._changed = threading.Condition(self._lock)

    def __enter__(self) -> None:
        with self._gate, self._lock:
            self._count += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._count -= 1
            if self._gate.locked():
                self._changed.notify()

    def pause(self) -> None:
        """Hold back new calls, and wait until the running ones have ended."""
        self._gate.acquire()
        with self._changed:
            self._changed.wait_for(lambda: not self._count)

    def resume(self) -> None:
        """Let calls start again."""
        self._gate.release()


_CALLS = _Calls()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_CALLS.pause, after_in_parent=_CALLS.resume, after_in_child=_CALLS.resume)


class Session:
    """A loaded graph that threads can share.

    Each call runs on its caller's thread alone, so there is no thread pool to use CPU time while idle.

    Args:
        model: The model whose graph to load.

    Attributes:
        optional_inputs: The names of the graph's inputs that have a default.

    Raises:
        KerasnerError: If onnxruntime cannot load the graph.
    """

    def __init__(self, model: ModelFile) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every size of text
        options.enable_cpu_mem_arena = False  # plain allocation is as fast, and gives memory back
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        # The quantise-dequantise pass would duplicate nodes, so that values were quantised several times.
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        options.log_severity_level = 4
        try:
            with _CALLS:
                self._session = onnxruntime.InferenceSession(
                    model.graph, options, ["CPUExecutionProvider"], disabled_optimizers=_SKIPPED_OPTIMISERS
                )
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise KerasnerError(f"the model's graph is damaged: {str(error).splitlines()[0]}") from None
        self.optional_inputs = {one.name for one in self._session.get_overridable_initializers()}

    def run(self, outputs: list[str], feeds: Feeds) -> Any:
        """Run the graph once. docs/model-file.md lists its inputs and outputs, with their shapes.

        Args:
            outputs: The names of the outputs to compute.
            feeds: The input arrays, by name.

        Returns:
            A list with one array for each name in `outputs`.
        """
        with _CALLS:
            return self._session.run(outputs, feeds)


def text_feeds(texts: Sequence[str]) -> tuple[Feeds, list[int]]:
    """Build the graph's input for one or more raw texts.

    Args:
        texts: The texts. They are joined by form feeds, which no entity crosses.

    Returns:
        The feeds, in which `text` is uint8 of shape (bytes,), and the code point at which each text starts.
    """
    starts = list(accumulate((len(text) + 1 for text in texts[:-1]), initial=0))
    return {"text": np.frombuffer(utf8("\f".join(texts)), np.uint8)}, starts


def token_feeds(sentences: Sequence[Sequence[str]]) -> tuple[Feeds, Any]:
    """Build the graph's inputs for sentences that are already split into tokens.

    Args:
        sentences: Each sentence as a list of tokens. A sentence may be empty, but not all of them.

    Returns:
        The feeds and the sentence bounds. The feeds are `text`, uint8 (bytes,); `tokens`, int64 (tokens, 2), with
        each token's start and end in code points; and `sentences`, int64, with the first token of each sentence
        that has one. The bounds are int64 (sentences + 1,): sentence i has the tokens from bounds[i] to bounds[i + 1].
    """
    tokens = list(chain.from_iterable(sentences))
    feeds, starts = text_feeds(tokens)
    bounds = np.cumsum([0, *map(len, sentences)], dtype=np.int64)
    edges = np.array([starts, list(map(len, tokens))], np.int64).cumsum(0).T.copy()
    return feeds | {"tokens": edges, "sentences": np.unique(bounds)[:-1]}, bounds
