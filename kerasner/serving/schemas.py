"""The bodies of requests and answers. FastAPI validates requests by them, and describes both in OpenAPI."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from kerasner.errors import KerasnerError
from kerasner.redaction.key import Key, is_entry
from kerasner.redaction.structure import Format

MOST_TEXTS = 10_000
_MOST_KEY_TYPES = 100

TypeNames = Annotated[list[str], Field(max_length=200, fail_fast=True)]
Strings = Annotated[list[str], Field(max_length=MOST_TEXTS, fail_fast=True)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class KeyBody(_Body):
    """The hidden values, in the form of a key's file. The server keeps no copy."""

    format: Literal[1] = 1
    placeholders: dict[str, str | None]

    def to_key(self) -> Key:
        """Make a `Key`, or raise `KerasnerError` if this is not one."""
        if not all(is_entry(*entry) for entry in self.placeholders.items()):
            raise KerasnerError("key: each placeholder must be spelt like <PERSON_1>")
        if len({name.rpartition("_")[0] for name in self.placeholders}) > _MOST_KEY_TYPES:
            raise KerasnerError(f"key: the placeholders may have at most {_MOST_KEY_TYPES} types")
        key = Key()
        key.add(self.placeholders.items())
        return key


class _Texts(_Body):
    text: str | None = Field(None, description="One document.")
    texts: Strings | None = Field(None, description="Several documents, in place of `text`.")
    recall: float = Field(0, ge=-20, le=20, description="Above 0, miss less and find more false entities.")

    @model_validator(mode="after")
    def _has_text_or_texts(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either text or texts")
        return self

    def documents(self) -> list[str]:
        """List the request's texts, whichever way they were given."""
        return (self.texts or []) if self.text is None else [self.text]


class TagRequest(_Texts):
    """One text or several to find entities in."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Ada flew to New York."}]})

    types: TypeNames | None = Field(None, min_length=1, description="The types to report. Default: all.")


class RedactRequest(_Texts):
    """One text or several to redact. Several texts share one key."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Write to mo@example.com."}]})

    key: KeyBody | None = Field(None, description="The key of an earlier answer, to go on with it.")
    types: TypeNames | None = Field(None, min_length=1, description="Hide only these types.")
    also: TypeNames = Field([], description="Hide these types too.")
    keep: TypeNames = Field([], description="Leave these types visible.")
    always: Strings = Field([], description="Strings to hide wherever they occur.")
    never: Strings = Field([], description="Strings to leave visible.")
    format: Format = Field("auto", description="The format to keep valid.")


class RestoreRequest(_Body):
    """A text with placeholders, and the key that knows them."""

    text: str
    key: KeyBody


class Entity(BaseModel):
    """An entity. Its offsets count code points in the text that was sent, and the end is exclusive."""

    start: int
    end: int
    label: str
    text: str
    score: float


class Tagged(BaseModel):
    """The entities of one text."""

    entities: list[Entity]


class TaggedMany(BaseModel):
    """The entities of each text, in order."""

    results: list[Tagged]


class Copy(BaseModel):
    """A text with placeholders, and what they hide."""

    text: str
    entities: list[Entity]


class Redacted(Copy):
    """The copy of one text, with its key."""

    key: KeyBody


class RedactedMany(BaseModel):
    """The copy of each text, in order, with the key of them all."""

    results: list[Copy]
    key: KeyBody


class Restored(BaseModel):
    """A text with its values put back, and the placeholders in it that the key does not know."""

    text: str
    unknown: list[str]


class Problem(BaseModel):
    """Why a request was refused. It never quotes a text or a key."""

    detail: str


FIELD_NAMES = frozenset(
    name for body in (KeyBody, TagRequest, RedactRequest, RestoreRequest) for name in body.model_fields
)
"""The names that an error may mention. Any other name in a request may be the client's own text."""
