"""The check, after any adapter, that the result looks like labelled text and not like a misreading."""

import re

from kerasner.corpus.types import Corpus, labels_of
from kerasner.errors import KerasnerError

# A field of another format, a list, or several tags at once.
_NOT_A_TYPE = re.compile(r"\w=\S|\|[BI]-|^[\[{(\"']|\[\d+\]$|[ ,][BI]-\w|(?: O){2}|[\t\n]")
_SAMPLE = 1000
_TOKENS_WITHOUT_O = 50
_LONGEST_SENTENCE = 5000
_TOKEN_A_LINE = ("columns", "table", "CoNLL-U")


def check_plausible(corpus: Corpus) -> None:
    """Refuse, with the likely cause, what was read from one file if it cannot be labelled text.

    Args:
        corpus: What was read from one file.

    Raises:
        KerasnerError: The types look like other data, no token is O, or sentences are never broken.
    """
    sentences = corpus.sentences
    for label in labels_of(sentences):
        if _NOT_A_TYPE.search(label):
            first = next(s for s in sentences if any(span.label == label for span in s.spans))
            raise KerasnerError(
                f"{first.place}: {label[:40]!r} does not look like a type of entity; "
                "if the tags are in another column or field, name it with --tag-column"
            )
    spans = [(s, span) for s in sentences[:_SAMPLE] for span in s.spans]
    own_words = [
        s for s, span in spans if "".join(span.label.split()) == "".join(s.tokens[span.start : span.end])
    ]
    if len(spans) > 1 and len(own_words) > 0.8 * len(spans):
        raise KerasnerError(
            f"{own_words[0].place}: each entity's label is its own words, so its type must be in a field that is "
            "not known; name that field 'label'"
        )
    all_inside = all(sum(end - start for start, end, _ in s.spans) == len(s.tokens) for s in sentences)
    if all_inside and (tokens := sum(len(s.tokens) for s in sentences)) >= _TOKENS_WITHOUT_O:
        types = ", ".join(label[:20] for label, _ in labels_of(sentences).most_common(3))
        raise KerasnerError(
            f"{sentences[0].place}: none of the {tokens:,} tokens is tagged O, so these labels ({types}) may be "
            "parts of speech or classes; name the entities' column with --tag-column, or tag other words O"
        )
    for sentence in sentences if corpus.format in _TOKEN_A_LINE else ():
        if len(sentence.tokens) >= _LONGEST_SENTENCE:
            raise KerasnerError(
                f"{sentence.place}: there is no sentence break in {len(sentence.tokens):,} tokens; "
                "put a blank line between sentences, or number them in a column 'sentence_id'"
            )
