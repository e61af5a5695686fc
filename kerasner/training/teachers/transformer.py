"""Loading, fine-tuning and running a Hugging Face transformer. Importing this imports neither it nor PyTorch."""

import math
import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kerasner.console import progress
from kerasner.errors import KerasnerError
from kerasner.files import read_json
from kerasner.training.teachers.base import cannot_load
from kerasner.training.teachers.cache import folder_identity

_BATCH_SUBWORDS = 1024
_MOST_SUBWORDS = 512
_RATE, _BASE_WIDTH = 1e-4, 768
"""The learning rate of a base-sized encoder. A wider one diverges sooner, so its rate falls with its width squared."""
_CLASSIFIER_RATE = 2e-3


class Checkpoint(NamedTuple):
    """A transformer's stored weights.

    Attributes:
        name: Its name on the Hugging Face Hub, or its folder.
        revision: Its commit on the Hub, or None for a folder.
        is_tagger: Whether it was trained to tag entities, which shows in a label O. Otherwise it is a plain encoder.
    """

    name: str
    revision: str | None
    is_tagger: bool

    @classmethod
    def find(cls, name: str) -> "Checkpoint":
        """Look up the model `name`: its folder, its newest commit on the Hub, or offline the commit in the cache."""
        from transformers.utils import cached_file

        try:
            config = Path(str(cached_file(name, "config.json")))
            labels = read_json(config).get("id2label", {})
        except (OSError, ValueError) as error:
            raise cannot_load(name, error) from error
        # A file from the Hub is in snapshots/COMMIT/.
        return cls(name, None if Path(name).is_dir() else config.parent.name, "O" in labels.values())

    @property
    def identity(self) -> object:
        """A JSON value that changes whenever the weights do."""
        return [self.name, self.revision] if self.revision else folder_identity(self.name)


class WordClassifier:
    """A transformer with a classifier on each word's first subword. It runs on a GPU if there is one.

    Args:
        checkpoint: The weights, which must be safetensors. No code from their repository is run.
        threads: The number of CPU threads that PyTorch may use.
        **options: Changes to the model's config, such as the `num_labels` of a new classifier.

    Attributes:
        model: The PyTorch model.
        has_bfloat16: Whether its device computes in bfloat16. That is far faster, and changes very few labels.

    Raises:
        KerasnerError: If the model cannot be loaded, or has no fast tokeniser.
    """

    def __init__(self, checkpoint: Checkpoint, threads: int, **options: Any) -> None:
        import torch
        import transformers

        # Otherwise, for a model without safetensors weights, transformers asks the Hub to convert it, and that
        # opens a pull request on the model's repository.
        os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(threads)
        name, source = checkpoint.name, {"revision": checkpoint.revision, "trust_remote_code": False}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, **source
            )
            model = transformers.AutoModelForTokenClassification.from_pretrained(
                name, use_safetensors=True, **source, **options
            )
        except (ImportError, OSError, ValueError) as error:
            raise cannot_load(name, error) from error
        if not self._tokenizer.is_fast:
            raise KerasnerError(
                f"the teacher '{name}' has no fast tokeniser, so its subwords cannot be matched with words; "
                "choose a model that comes with a tokenizer.json"
            )
        if torch.cuda.is_available():
            self.model, self.has_bfloat16 = model.float().cuda(), torch.cuda.is_bf16_supported(False)
        else:
            self.model, self.has_bfloat16 = (
                model.float(),
                getattr(torch.cpu, "_is_avx512_bf16_supported", bool)(),
            )

    def logits(self, sentences: Sequence[list[str]]) -> tuple[Any, NDArray[np.bool_]]:
        """Run the model on one batch.

        Args:
            sentences: Each sentence's words.

        Returns:
            A tensor of scores (words, classes), with the sentences laid end to end, and whether each word was read,
            (words,). A word is not read if it lies past the model's length limit, or has no subword.
        """
        subwords = self._encode(sentences, padding=True, return_tensors="pt")
        rows: list[int] = []
        columns: list[int] = []
        for row, words in enumerate(sentences):
            first = {word: at for at, word in reversed(list(enumerate(subwords.word_ids(row))))}
            rows += [row] * len(words)
            columns += [first.get(word, -1) for word in range(len(words))]
        scores = self.model(**subwords.to(self.model.device)).logits
        return scores[rows, columns].float(), np.array(columns) >= 0

    def fine_tune(
        self, batches: Iterable[tuple[list[list[str]], NDArray[np.bool_]]], steps: int, depth: float
    ) -> None:
        """Train the classifier and the encoder's upper layers, by AdamW with a linear warm-up and decay.

        Two thirds as many layers are trained as the encoder had. The embeddings and any layers below those stay frozen,
        which saves about half the time and loses nothing on few labels. A word's loss is -log P(any of its
        allowed classes).

        Args:
            batches: Each batch's sentences, and which classes each of their words may have, (words, classes).
            steps: How many of the batches to train on.
            depth: The share of the encoder's layers to keep. The topmost are removed.
        """
        import torch
        from transformers import get_linear_schedule_with_warmup

        model, encoder = self.model.train(), self.model.base_model
        getattr(encoder, "embeddings", model.get_input_embeddings()).requires_grad_(False)
        layers = model.config.num_hidden_layers
        stacks = [
            part
            for part in encoder.modules()
            if isinstance(part, torch.nn.ModuleList) and len(part) == layers
        ]
        if (
            len(stacks) == 1
        ):  # Otherwise the layers share their weights, or their parts are in separate lists.
            del stacks[0][math.ceil(depth * layers) :]
            stacks[0][: -math.ceil(2 * layers / 3)].requires_grad_(False)
        pretrained = set(encoder.parameters())
        groups = [
            {"params": [weight for weight in encoder.parameters() if weight.requires_grad]},
            {
                "params": [weight for weight in model.parameters() if weight not in pretrained],
                "lr": _CLASSIFIER_RATE,
            },
        ]
        rate = _RATE * min(_BASE_WIDTH / model.config.hidden_size, 1) ** 2
        optimizer = torch.optim.AdamW(groups, rate, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
        with progress("fine-tuning the teacher", steps) as advance:
            for sentences, allowed in islice(batches, steps):
                with torch.autocast(model.device.type, torch.bfloat16, enabled=self.has_bfloat16):
                    scores, is_read = self.logits(sentences)
                is_ruled_out = torch.from_numpy(~allowed[is_read]).to(model.device)
                logs = scores[torch.from_numpy(is_read)].log_softmax(1).masked_fill(is_ruled_out, -torch.inf)
                (-logs.logsumexp(1).mean()).backward()
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                advance(1)

    def probabilities(self, sentences: Sequence[list[str]]) -> list[NDArray[np.float32]]:
        """Classify words, in batches of sentences of similar length. The model cannot be trained after this.

        Args:
            sentences: Each sentence's words.

        Returns:
            For each sentence, the probabilities (words, classes). They are all 0 for a word that was not read.
        """
        import torch

        self.model.eval().to(torch.bfloat16 if self.has_bfloat16 else torch.float32)
        sizes = [len(ids) for ids in self._encode(sentences)["input_ids"]]
        found: dict[int, NDArray[np.float32]] = {}
        waiting = np.argsort(sizes)[::-1].tolist()
        while waiting:
            count = max(_BATCH_SUBWORDS // max(sizes[waiting[0]], 1), 1)
            batch, waiting = waiting[:count], waiting[count:]
            with torch.inference_mode():
                scores, is_read = self.logits([sentences[at] for at in batch])
            ends = np.cumsum([len(sentences[at]) for at in batch])
            found |= zip(
                batch, np.split(scores.softmax(-1).cpu().numpy() * is_read[:, None], ends[:-1]), strict=True
            )
        return [found[at] for at in range(len(sentences))]

    def _encode(self, sentences: Sequence[list[str]], **options: Any) -> Any:
        limit = min(self._tokenizer.model_max_length, _MOST_SUBWORDS)
        return self._tokenizer(
            list(sentences), is_split_into_words=True, truncation=True, max_length=limit, **options
        )
