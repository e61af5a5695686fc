"""A Hugging Face token classifier as a source of labels."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kerasner.errors import KerasnerError
from kerasner.training.teachers.cache import cached_answers, folder_identity

Prediction = list[tuple[str, float]]
"""For each word of a sentence, the teacher's tag and its probability."""

_BLOCK = 1024
_BATCH_SUBWORDS = 1024


def teacher_predictions(
    teacher: str, sentences: Sequence[list[str]], *, threads: int = 1
) -> list[Prediction]:
    """Label tokenised sentences with a Hugging Face token classifier, or take its labels from the cache.

    Args:
        teacher: The model's name on the Hugging Face Hub, or its folder. It must have safetensors weights.
        sentences: Each sentence as a list of words.
        threads: The number of CPU threads that the teacher may use.

    Returns:
        For each sentence, each word's tag and probability. Words past the teacher's length limit have probability 0.

    Raises:
        KerasnerError: If the teacher cannot be loaded, or is not an entity tagger with a fast tokeniser.
    """
    revision = None if Path(teacher).is_dir() else _hub_revision(teacher)
    identity = [teacher, revision] if revision else folder_identity(teacher)
    rows = cached_answers(identity, sentences, lambda: _Classifier(teacher, revision, threads).read, _BLOCK)
    return [[(sys.intern(tag), probability) for tag, probability in row] for row in rows]


def _hub_revision(name: str) -> str:
    """Give the commit of a model on the Hugging Face Hub: the newest one, or offline the one in the cache."""
    from transformers.utils import cached_file

    try:
        return Path(str(cached_file(name, "config.json"))).parent.name  # it is in snapshots/COMMIT/
    except (OSError, ValueError) as error:
        raise _cannot_load(name, error) from error


def _cannot_load(name: str, error: Exception) -> KerasnerError:
    return KerasnerError(f"cannot load the teacher '{name}': {str(error).strip().splitlines()[0]}")


class _Classifier:
    """A loaded token classifier with its subword tokeniser."""

    def __init__(self, name: str, revision: str | None, threads: int) -> None:
        import torch
        import transformers

        # Otherwise, for a model without safetensors weights, transformers asks the Hub to convert it, and that
        # opens a pull request on the model's repository.
        os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(threads)
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, revision=revision, add_prefix_space=True, trust_remote_code=False
            )
            model = transformers.AutoModelForTokenClassification.from_pretrained(
                name, revision=revision, use_safetensors=True, trust_remote_code=False
            ).eval()
        except (ImportError, OSError, ValueError) as error:
            raise _cannot_load(name, error) from error
        if not self.tokenizer.is_fast:
            raise KerasnerError(
                f"the teacher '{name}' has no fast tokeniser, so its subwords cannot be matched with words; "
                "choose a model that comes with a tokenizer.json"
            )
        self.tags = model.config.id2label
        if "O" not in self.tags.values():
            raise KerasnerError(f"'{name}' is not an entity tagger: its labels do not include O")
        self.max_subwords = min(self.tokenizer.model_max_length, 512)
        if torch.cuda.is_available():
            self.model = model.cuda()
        elif getattr(torch.cpu, "_is_avx512_bf16_supported", bool)():
            # Far faster where the processor has it, and it changes very few labels.
            self.model = model.to(torch.bfloat16)
        else:
            self.model = model.float()

    def read(self, sentences: Sequence[list[str]]) -> list[Prediction]:
        """Label sentences in batches of similar length. Each word takes the tag of its first subword."""
        sizes = [len(ids) for ids in self._encode(sentences)["input_ids"]]
        predictions: list[Prediction] = [[("O", 0.0)] * len(tokens) for tokens in sentences]
        waiting = np.argsort(sizes)[::-1].tolist()
        while waiting:
            count = max(_BATCH_SUBWORDS // sizes[waiting[0]], 1)
            batch, waiting = waiting[:count], waiting[count:]
            subwords = self._encode([sentences[i] for i in batch], padding=True, return_tensors="pt")
            probabilities, tags = (part.tolist() for part in self._classify(subwords))
            for row, index in enumerate(batch):
                for subword, word in reversed(list(enumerate(subwords.word_ids(row)))):
                    if word is not None:
                        predictions[index][word] = (
                            self.tags[tags[row][subword]],
                            round(probabilities[row][subword], 2),
                        )
        return predictions

    def _encode(self, sentences: Sequence[list[str]], **options: Any) -> Any:
        return self.tokenizer(
            list(sentences),
            is_split_into_words=True,
            truncation=True,
            max_length=self.max_subwords,
            **options,
        )

    def _classify(self, subwords: Any) -> Any:
        import torch

        with torch.inference_mode():
            return self.model(**subwords.to(self.model.device)).logits.float().softmax(-1).max(-1)
