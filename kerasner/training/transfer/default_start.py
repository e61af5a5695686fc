"""Deciding whether a run should fine-tune the English model by default, instead of training from scratch."""

from itertools import islice
from pathlib import Path

import numpy as np

from kerasner.config.settings import TaggerConfig
from kerasner.corpus.formats import read
from kerasner.documents.sentences import read_sentences
from kerasner.modelfile.model_file import ModelFile
from kerasner.text.tokens import Tokenizer
from kerasner.text.words import Words
from kerasner.traits import Trait

SMALL = 2000
"""With this many training sentences or more, a new model does about as well as a fine-tuned one."""

_COMMON_TIERS = 6
_MIN_COMMON_SHARE = 0.6
"""Text counts as English if more than this share of its words are in the first `_COMMON_TIERS` frequency tiers."""


def suits_english(config: TaggerConfig) -> bool:
    """Decide whether a run should start from the English model.

    Args:
        config: The run's settings. The files of training data that they name are read.

    Returns:
        True if the user has set nothing about the model's design, and the data is small and consists mostly of common
        English words.
    """
    # Only files and folders are inspected, because a pipe can be read only once.
    paths = config.train or (config.text if config.names or config.teacher_url else [])
    is_stored = bool(paths) and all(Path(path).is_file() or Path(path).is_dir() for path in paths)
    if config.model_fields_set & config.names_with(Trait.DESIGN) or not is_stored:
        return False
    options = config.model_dump(include=config.names_with(Trait.READING))
    if config.train:
        sentences = [sentence.tokens for sentence in read(config.train, **options).sentences]
    else:
        # A list teaches little, and a chat model has a budget, so the data counts as small however much text there is.
        sentences = list(islice(read_sentences(config.text, Tokenizer(), **config.text_reading), SMALL - 1))
    words = [token for tokens in sentences for token in tokens if token.isalpha()]
    if len(sentences) >= SMALL or not words:
        return False
    vocabulary = ModelFile.read("en").spec().featuriser.vocabularies[0]
    is_common = np.r_[False, vocabulary.tiers < _COMMON_TIERS][vocabulary.find(Words.of(words).normalised())]
    return bool(is_common.mean() > _MIN_COMMON_SHARE)
