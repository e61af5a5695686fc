"""Presidio on a kerasner model, with no spaCy model to download. This needs the `presidio` extra."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import tee
from typing import Any, NamedTuple

from kerasner.redaction.redactor import Redactor
from kerasner.runtime.tagger import Entity, Tagger

try:
    from presidio_analyzer import AnalysisExplanation, AnalyzerEngine, LocalRecognizer, RecognizerResult
    from presidio_analyzer.nlp_engine import NlpArtifacts, SpacyNlpEngine
    from presidio_analyzer.predefined_recognizers import CreditCardRecognizer, EmailRecognizer
    from spacy.lang.en.stop_words import STOP_WORDS
    from tldextract import TLDExtract
except ModuleNotFoundError as error:
    error.add_note(
        "kerasner.integrations.presidio needs the 'presidio' extra: pip install 'kerasner[presidio]'"
    )
    raise

_NAMES = {
    "PER": "PERSON", "ORG": "ORGANIZATION", "LOC": "LOCATION", "GPE": "LOCATION", "FAC": "LOCATION", "NORP": "NRP",
    "DATE": "DATE_TIME", "TIME": "DATE_TIME",
}  # fmt: skip
_PII_NAMES = {
    "EMAIL": "EMAIL_ADDRESS",
    "PHONE": "PHONE_NUMBER",
    "ADDRESS": "LOCATION",
    "BIRTH_DATE": "DATE_TIME",
}
"""Further names for a model that has all of these types, as `pii` does."""
_LOWEST_SCORE = 1e-6
"""Presidio drops a result whose score is 0, which an unlikely entity's probability can round to."""


def presidio_names(labels: Iterable[str]) -> dict[str, str]:
    """Map each of a model's entity types to the name under which Presidio reports it.

    No type is left out, because personal data turns up in all of them: a phone number as a CARDINAL, a postcode
    as a PRODUCT, a name inside a WORK_OF_ART. A type that Presidio has no name for keeps its own.

    Args:
        labels: The model's entity types.

    Returns:
        Presidio's name for each type.
    """
    labels = list(labels)
    names = _NAMES | _PII_NAMES if _PII_NAMES.keys() <= set(labels) else _NAMES
    return {label: names.get(label, label) for label in labels}


def _loaded(tagger: Tagger | str | None) -> Tagger:
    """Load a model that is given by name. `pii` is set to the types that it hides by default."""
    if tagger == "pii":
        return Redactor.load().tagger
    return Tagger.load(tagger or "en") if isinstance(tagger, str | None) else tagger


def _find_entities(tagger: Tagger, texts: Iterable[str]) -> Iterator[list[Entity]]:
    """Yield each text's entities. If the tagger's recall is above 0, those found at recall 0 are included too.

    Decoding at a higher recall can change an entity's type or its boundaries, so by itself it might expose a
    name that the default hides. The entities of the two passes may overlap.
    """
    recalls = [0, tagger.recall] if tagger.recall > 0 else [tagger.recall]
    streams = [
        tagger.with_recall(recall).tag_many(copy)
        for recall, copy in zip(recalls, tee(texts, len(recalls)), strict=True)
    ]
    for found in zip(*streams, strict=True):
        distinct = {entity[:3]: entity for entities in reversed(found) for entity in entities}
        yield sorted(e._replace(score=max(e.score, _LOWEST_SCORE)) for e in distinct.values())


class KerasnerRecognizer(LocalRecognizer):
    """A Presidio recogniser that adds a tagger's entities to an analyzer that has another NLP engine.

    Args:
        tagger: The tagger to run, "pii" for the packaged model for personal data, or None for the English one.
        names: Maps the entity types to report to their names in Presidio. The default is `presidio_names`.
        language: The language code under which Presidio uses this recogniser.
    """

    def __init__(
        self,
        tagger: Tagger | str | None = None,
        *,
        names: Mapping[str, str] | None = None,
        language: str = "en",
    ) -> None:
        self.tagger = _loaded(tagger)
        self.names = presidio_names(self.tagger.labels) if names is None else dict(names)
        super().__init__(sorted(set(self.names.values())), supported_language=language)

    def load(self) -> None:
        """Do nothing, since the tagger comes loaded."""

    def analyze(
        self, text: str, entities: list[str], nlp_artifacts: NlpArtifacts | None = None
    ) -> list[RecognizerResult]:
        """Find the entities in a text.

        Args:
            text: The document.
            entities: Presidio's names of the entities to report.
            nlp_artifacts: The other engine's results, which are not used.

        Returns:
            A result for each entity, with the model's probability as its score. Above recall 0 they may overlap.
        """
        return [
            RecognizerResult(name, start, end, score, AnalysisExplanation(type(self).__name__, score))
            for start, end, label, _, score in next(_find_entities(self.tagger, [text]))
            if (name := self.names.get(label)) and name in entities
        ]


class KerasnerNlpEngine(SpacyNlpEngine):
    """A Presidio NLP engine that supplies a tagger's entities, and the words around each match of a pattern.

    It runs no spaCy model. It derives from spaCy's engine only because Presidio warns about any other class.

    Args:
        tagger: The tagger to run, "pii" for the packaged model for personal data, or None for the English one.
        names: Maps the entity types to report to their names in Presidio. The default is `presidio_names`.
        language: The language code of the tagger's model.
    """

    engine_name = "kerasner"

    def __init__(
        self,
        tagger: Tagger | str | None = None,
        *,
        names: Mapping[str, str] | None = None,
        language: str = "en",
    ) -> None:
        super().__init__()
        self.tagger, self.language = _loaded(tagger), language
        self.names = presidio_names(self.tagger.labels) if names is None else dict(names)

    def load(self) -> None:
        """Do nothing, since the tagger comes loaded."""

    def is_loaded(self) -> bool:
        """Say that the engine is ready."""
        return True

    def process_text(self, text: str, language: str) -> NlpArtifacts:
        """Tag one text, and return its entities and tokens in Presidio's form. `language` is not used."""
        return _Artifacts(self, text, next(_find_entities(self.tagger, [text])))

    def process_batch(
        self,
        texts: Iterable[Any],
        language: str,
        batch_size: int = 1,
        n_process: int = 1,
        as_tuples: bool = False,
        **options: Any,
    ) -> Generator[Any, Any, None]:
        """Tag many texts.

        Args:
            texts: The texts, or with `as_tuples` pairs of a text and any context.
            language: Not used, since the engine has one model.
            batch_size: Not used, since the tagger does its own batching.
            n_process: Not used.
            as_tuples: Whether each text comes with a context.
            **options: Not used.

        Yields:
            For each text, a tuple of the text, its `NlpArtifacts` and, with `as_tuples`, its context.
        """
        rows, ahead = tee((str(item[0]), item[1]) if as_tuples else (str(item),) for item in texts)
        results = _find_entities(self.tagger, (row[0] for row in ahead))
        for (text, *context), found in zip(rows, results, strict=True):
            yield text, _Artifacts(self, text, found), *context

    def is_stopword(self, word: str, language: str) -> bool:
        """Say whether a word is too common in English to count as context."""
        return language == "en" and word.lower() in STOP_WORDS

    def is_punct(self, word: str, language: str) -> bool:
        """Say whether a word has no letter or digit."""
        return not any(map(str.isalnum, word))

    def get_supported_entities(self) -> list[str]:
        """Give the names of the entities that the engine reports."""
        return sorted(set(self.names.values()))

    def get_supported_languages(self) -> list[str]:
        """Give the model's one language."""
        return [self.language]


def offline_analyzer(
    tagger: Tagger | str | None = None, *, names: Mapping[str, str] | None = None, language: str = "en"
) -> AnalyzerEngine:
    """Make a Presidio analyzer that combines a tagger with Presidio's own patterns, and never uses the network.

    Args:
        tagger: The tagger to run, "pii" for the packaged model for personal data, or None for the English one.
        names: Maps the entity types to report to their names in Presidio. The default is `presidio_names`.
        language: The language code of the tagger's model, which must also be given to `analyze`.

    Returns:
        The analyzer.
    """
    engine = KerasnerNlpEngine(tagger, names=names, language=language)
    analyzer = AnalyzerEngine(nlp_engine=engine, supported_languages=[language])
    analyzer.registry.recognizers = [
        _OfflineEmailRecognizer(context=one.context, supported_language=language)
        if isinstance(one, EmailRecognizer)
        else one
        for one in analyzer.registry.recognizers
    ]
    # Card numbers look the same everywhere, but Presidio looks for them in only four languages.
    if not any(isinstance(one, CreditCardRecognizer) for one in analyzer.registry.recognizers):
        analyzer.registry.add_recognizer(CreditCardRecognizer(supported_language=language))
    return analyzer


class _OfflineEmailRecognizer(EmailRecognizer):
    """Checks domains against tldextract's packaged list of public suffixes, which Presidio's own class downloads."""

    _extract = TLDExtract(cache_dir=None, suffix_list_urls=())

    def validate_result(self, pattern_text: str) -> bool:
        return bool(self._extract(pattern_text).fqdn)


class _Span(NamedTuple):
    """What Presidio reads of a spaCy span."""

    start_char: int
    end_char: int
    label_: str
    text: str


class _Token(str):
    """What Presidio reads of a spaCy token."""

    @property
    def text(self) -> str:
        return str(self)


class _Artifacts(NlpArtifacts):
    """A text's entities and tokens. Presidio needs the tokens only after a pattern matches, so they are made lazily."""

    def __init__(self, engine: KerasnerNlpEngine, text: str, found: list[Entity]) -> None:
        kept = [entity for entity in found if entity.label in engine.names]
        self.entities = [_Span(e.start, e.end, engine.names[e.label], e.text) for e in kept]
        self.scores = [entity.score for entity in kept]
        self.nlp_engine, self._engine, self._text = engine, engine, text

    @cached_property
    def _split(self) -> NlpArtifacts:
        (split,) = self._engine.tagger.tokenizer.split([self._text])
        starts = split.starts.tolist()
        tokens = [_Token(self._text[a:b]) for a, b in zip(starts, split.ends.tolist(), strict=True)]
        lemmas = [word.lower() for word in split.words]
        return NlpArtifacts(
            self.entities, tokens, starts, lemmas, self._engine, self._engine.language, self.scores
        )

    def __getattr__(self, name: str) -> Any:
        if name not in ("tokens", "tokens_indices", "lemmas", "keywords"):
            raise AttributeError(name)
        return getattr(self._split, name)

    def to_json(self) -> str:
        return self._split.to_json()
