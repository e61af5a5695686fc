import signal
import string

import pytest
from hypothesis import settings

from kerasner import Tagger
from kerasner.training.startup import start_tensorflow
from support import cli

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")
start_tensorflow()
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """Keep the tests away from the user's cache and data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERASNER_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("KERASNER_DATA", raising=False)
        yield


@pytest.fixture(autouse=True)
def _seeded():
    """No test's weights depend on chance, or on which tests ran before it."""
    import keras

    keras.utils.set_random_seed(0)


@pytest.fixture(scope="session")
def demo_run(tmp_path_factory):
    """A run folder made as the README makes it."""
    folder = tmp_path_factory.mktemp("runs") / "demo"
    done = cli("train", "--dataset", "demo", "--output", folder)
    (folder.parent / "stderr.txt").write_text(done.stderr)
    return folder


@pytest.fixture(scope="session")
def english():
    return Tagger.load()


@pytest.fixture
def write(tmp_path):
    """Write text or bytes to a file, exactly as given."""

    def write(content, name="file.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def tiny_encoder(tmp_path):
    """A tiny BERT with random weights and no classifier, which reads letters."""
    transformers = pytest.importorskip("transformers")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *string.ascii_letters]
    pieces += [f"##{letter}" for letter in string.ascii_letters]
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 3, "num_attention_heads": 1}
    transformers.set_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces), **sizes)).save_pretrained(
        tmp_path / "encoder"
    )
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(tmp_path / "encoder")
    return str(tmp_path / "encoder")
