"""Whether a run with no design of its own should fine-tune the English model."""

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
"""Sentences. With more, a new model does about as well."""

_COMMON_TIERS = 6
_MIN_COMMON_SHARE = 0.6


def suits_english(config: TaggerConfig) -> bool:
    """Tell whether the user has left the model's design open, and the data is small and mostly common English words."""
    # A pipe can be read only once.
    paths = config.train or (config.text if config.names else [])
    is_stored = bool(paths) and all(Path(path).is_file() or Path(path).is_dir() for path in paths)
    if config.model_fields_set & config.names_with(Trait.DESIGN) or not is_stored:
        return False
    options = config.model_dump(include=config.names_with(Trait.READING))
    if config.train:
        sentences = [sentence.tokens for sentence in read(config.train, **options).sentences]
    else:  # A list teaches little, however much text there is.
        sentences = list(islice(read_sentences(config.text, Tokenizer(), config.encoding), SMALL - 1))
    words = [token for tokens in sentences for token in tokens if token.isalpha()]
    if len(sentences) >= SMALL or not words:
        return False
    vocabulary = ModelFile.read("en").spec().featuriser.vocabularies[0]
    is_common = np.r_[False, vocabulary.tiers < _COMMON_TIERS][vocabulary.find(Words.of(words).normalised())]
    return bool(is_common.mean() > _MIN_COMMON_SHARE)
