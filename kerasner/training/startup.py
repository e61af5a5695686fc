"""Starting TensorFlow quietly, deterministically and with a fixed number of threads."""

import functools
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def silenced() -> Iterator[None]:
    """Discard standard error. TensorFlow's C++ side writes to it before any log level applies."""
    sys.stderr.flush()
    saved = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        sys.stderr.flush()
        os.dup2(saved, 2)
        os.close(saved)


@functools.cache
def start_tensorflow(threads: int = 1) -> None:
    """Import and configure TensorFlow. Call this before importing anything that imports Keras.

    If TensorFlow has been imported already, this does nothing, since its threads can no longer be changed.

    Args:
        threads: The number of threads that one operation may use.
    """
    if "tensorflow" in sys.modules:
        return
    os.environ["KERAS_BACKEND"] = "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    with silenced():
        import tensorflow as tf

        tf.config.threading.set_intra_op_parallelism_threads(threads)
        tf.config.threading.set_inter_op_parallelism_threads(1)
        tf.config.experimental.enable_op_determinism()
        for gpu in tf.config.list_physical_devices("GPU"):
            tf.config.experimental.set_memory_growth(gpu, True)
    tf.get_logger().setLevel(logging.ERROR)
    gc.freeze()  # Otherwise every garbage collection would walk TensorFlow's million objects.
