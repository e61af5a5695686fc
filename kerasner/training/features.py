"""What the tagger's and the detector's featurisers are made from, and a hash that shows when that has changed."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from itertools import chain, cycle, pairwise

from kerasner.config.settings import RunConfig
from kerasner.corpus.types import Sentence, Source
from kerasner.features.featuriser import Featuriser
from kerasner.lexicon.lists import load_lexicon
from kerasner.lexicon.matching import Lexicon
from kerasner.text.normal import split_digits
from kerasner.text.tokens import Tokenizer
from kerasner.text.words import Words


def word_counts(sentences: Iterable[Sentence], *, splits_digits: bool = False) -> Counter[str]:
    """Count the words of some sentences, in the normalised form under which they are looked up.

    Args:
        sentences: The training sentences.
        splits_digits: Whether tokens are first split before and after each run of digits.

    Returns:
        How often each word occurs.
    """
    written = Counter(chain.from_iterable(sentence.tokens for sentence in sentences))
    parts, firsts = split_digits(list(written)) if splits_digits else (list(written), range(len(written) + 1))
    forms = Words.of(parts).normalised().strings()
    counts: Counter[str] = Counter()
    for count, (first, last) in zip(written.values(), pairwise(firsts), strict=True):
        for form in forms[first:last]:
            counts[form] += count
    return counts


def load_lexicons(config: RunConfig, tokenizer: Tokenizer) -> tuple[tuple[Lexicon, ...], list[Source]]:
    """Load the lexicons (gazetteers) that a run's settings name.

    Args:
        config: Names the lexicons, and says how each is matched and encoded.
        tokenizer: Splits their entries into tokens, as the run's text is split.

    Returns:
        The lexicons, and the name and licence of each.
    """
    loaded = [
        load_lexicon(
            name,
            tokenizer,
            matching=matching,
            encoding=config.lexicon_encoding,
            text_encoding=config.encoding,
        )
        for name, matching in zip(config.lexicons, cycle(config.lexicon_matching))
    ]
    return tuple(lexicon for lexicon, _ in loaded), [source for _, source in loaded]


def features_fingerprint(featuriser: Featuriser, tables: Iterable[bytes] = ()) -> str:
    """Hash a run's features, so that a resumed run can notice that its vectors or lexicons have changed.

    Args:
        featuriser: Its alphabet, vocabularies and lexicons are hashed.
        tables: The bytes of each table of word vectors.

    Returns:
        Sixteen hexadecimal digits.
    """
    digest = hashlib.sha256(featuriser.alphabet.characters.encode(errors="replace"))
    arrays = [v.keys for v in featuriser.vocabularies] + [
        a for x in featuriser.lexicons for a in (x.keys, x.match_kinds[x.rows])
    ]
    for table in chain((array.tobytes() for array in arrays), tables):
        digest.update(table)
    return digest.hexdigest()[:16]
