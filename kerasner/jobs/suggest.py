"""Active learning: choosing the texts to label next. This works without the `train` extra."""

import os
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerasner.console import progress, say
from kerasner.corpus.formats import read
from kerasner.corpus.types import Document, labels_of, sentences_of
from kerasner.documents.collection import Collection, Origin
from kerasner.errors import KerasnerError
from kerasner.jobs.arguments import StrPath, paths_in
from kerasner.jobs.run import METRICS
from kerasner.jobs.saved_data import current_path
from kerasner.labelling.duplicates import SeenTexts, words_of
from kerasner.labelling.names import NameList
from kerasner.labelling.pool import Candidate, for_types
from kerasner.labelling.selection import most_useful
from kerasner.labelling.tasks import Task, Tasks
from kerasner.modelfile.model_file import model_path
from kerasner.runtime.tagger import Tagger
from kerasner.text.pieces import Piece, cut_document
from kerasner.text.tags import Span

if TYPE_CHECKING:
    from kerasner.training.teachers.base import Teacher


def suggest(
    files: StrPath | Sequence[StrPath] | None = None,
    model: Tagger | StrPath = "en",
    *,
    texts: Iterable[str] | None = None,
    count: int = 100,
    labelled: Any = None,
    names: StrPath | Mapping[str, Sequence[str]] | None = None,
    types: Iterable[str] | os.PathLike[str] | None = None,
    teacher: str | None = None,
    teacher_url: str | None = None,
    lines: bool = False,
    jsonl: bool = False,
    column: str | Sequence[str] = (),
    raw: bool = False,
    encoding: str = "utf-8",
) -> Tasks:
    """Choose the documents whose labels would improve a model most, and pre-label them.

    Texts are ranked by the model's uncertainty and by their new words, for their length. Copies and near copies of
    labelled texts are left out. `kerasner.labelling.pool` and `kerasner.labelling.selection` give the method.

    Args:
        files: The pool of unlabelled text, as files or folders, which are read as `kerasner tag` reads them.
        model: A `Tagger`, a run or its folder, an .onnx file, or "en". For a run, or a model file in a run's folder,
            that run's own data counts as labelled.
        texts: The pool as any iterable of strings, in place of `files`.
        count: How many documents to choose.
        labelled: Data that is already labelled, in any form that `read` takes.
        names: Known names to pre-label as well: a folder of lists, a CSV file, or a dict from type to names.
        types: The types that will be labelled. The model's other types are ignored, and types that it lacks are
            offered in the labelling tool. With `names` and the model "en", the default is the list's types. The
            path of a .toml file that describes types stands for those types.
        teacher: The name of a chat model, which then pre-labels in place of `model`. It needs `teacher_url`, a file
            as `types`, and the `train` extra. Only the chosen texts are sent to it.
        teacher_url: The address of that model's server, which must speak OpenAI's chat protocol.
        lines: Whether each line of a file is a document.
        jsonl: Whether the files are JSON Lines, whatever their names.
        column: The column of text in tables, or several. By default each cell is a document.
        raw: Whether to read HTML, mail and tables as plain text, with their markup.
        encoding: The files' text encoding.

    Returns:
        The chosen texts with their pre-labels, the most useful first.

    Raises:
        KerasnerError: If the pool is empty, if all of it is labelled already, or if the teacher fails.
    """
    if count < 1 or (files is None) == (texts is None):
        raise KerasnerError("suggest needs a count of 1 or more, and either files or texts, but not both")
    tagger = model if isinstance(model, Tagger) else Tagger.load(model)
    wanted, chat = _types_and_teacher(types, teacher, teacher_url)
    name_list = _name_list(names, tagger, encoding)
    tagger, new_types = for_types(
        tagger, name_list.labels if wanted is None and name_list and model == "en" else wanted
    )
    if new_types and wanted is not None and not chat:
        say(f"the model has no type {' or '.join(new_types)}, so such entities will not be pre-labelled")
    labelled_documents = _trained_on(model) + (
        [] if labelled is None else read(labelled, encoding=encoding).documents
    )
    seen = SeenTexts(words_of(_text_of(document)) for document in labelled_documents)
    paths = [] if files is None else paths_in(files)
    collection = Collection(paths, lines=lines, jsonl=jsonl, column=column, raw=raw, encoding=encoding)
    pieces = _file_pieces(collection) if texts is None else _text_pieces(texts)
    chosen, total = most_useful(tagger, pieces, count, seen, name_list)
    pool = ", ".join(map(str, paths)) or "the pool"
    if not total:
        raise KerasnerError(f"{pool}: there is no text to choose from")
    if not chosen:
        raise KerasnerError(
            f"{pool}: all {total:,} documents are labelled already, or are near copies of labelled ones"
        )
    if len(chosen) < count:
        usable = f", and only {len(chosen):,} that are neither labelled nor near copies" * (
            len(chosen) < total
        )
        hint = "; with --lines each line is a document" if total <= len(paths) else ""
        say(f"warning: {count:,} documents were asked for, but {pool} has {total:,}{usable}{hint}")
    offered = [
        *(chat.types or () if chat else ()),
        *tagger.labels,
        *labels_of(sentences_of(labelled_documents)),
        *(name_list.labels if name_list else ()),
        *new_types,
    ]
    spelling = {label.casefold(): label for label in reversed(offered)}
    tasks = _prelabelled(chosen, _entities(chosen, tagger, chat), name_list, spelling, pool)
    return Tasks(tasks, sorted(spelling.values()), inputs_of(paths, model, labelled, names, types))


def inputs_of(
    files: Sequence[StrPath], model: object, labelled: object, names: object, types: object
) -> list[StrPath]:
    """List the files that `suggest` reads, so that its output can be kept from replacing one.

    Args:
        files: The pool's files.
        model: As for `suggest`. For a run, its data is listed too.
        labelled: As for `suggest`.
        names: As for `suggest`.
        types: As for `suggest`.

    Returns:
        The paths. Arguments that are data in memory add none.
    """
    models = [model_path(model)] if isinstance(model, str | os.PathLike) else []
    trained = [path for paths in _run_data(model)[0] for path in paths]
    return [*files, *models, *trained, *paths_in(labelled), *paths_in(names), *_file_of_types(types)]


def _file_of_types(types: object) -> list[Path]:
    """Give the file of descriptions that `types` names, or nothing if it holds the names of types."""
    is_file = isinstance(types, os.PathLike) or (isinstance(types, str) and types.lower().endswith(".toml"))
    return list(map(Path, paths_in(types))) if is_file else []


def _types_and_teacher(
    types: Any, teacher: str | None, url: str | None
) -> tuple[Iterable[str] | None, "Teacher[str] | None"]:
    """Give the names of the types, and the chat model if one is named."""
    files = _file_of_types(types)
    if (teacher or url) and not (teacher and url and files):
        raise KerasnerError("a teacher needs all of --teacher NAME, --teacher-url URL and --types TYPES.toml")
    if not files:
        return types, None
    from kerasner.training.teachers.chat_teacher import ChatTeacher
    from kerasner.training.teachers.type_descriptions import read_types

    described = read_types(files[0])
    return [own.label for own in described], ChatTeacher(teacher, url, described) if teacher and url else None


def _name_list(
    names: StrPath | Mapping[str, Sequence[str]] | None, tagger: Tagger, encoding: str
) -> NameList | None:
    if isinstance(names, Mapping):
        return NameList(names, tagger.tokenizer)
    return None if names is None else NameList.read(names, tagger.tokenizer, encoding)


def _run_data(model: object) -> tuple[list[list[Path]], dict[str, Any]]:
    """Give the labelled files of a run's train, dev and test sets, and the options that they were read with."""
    if not isinstance(model, str | os.PathLike):
        return [], {}
    folder = Path(model) if Path(model).is_dir() and model != "en" else model_path(model).resolve().parent
    # A model file belongs to a run only if it lies beside that run's metrics: any folder may have a config.toml.
    if not (file := folder / "config.toml").is_file() or not (
        Path(model).is_dir() or (folder / METRICS).is_file()
    ):
        return [], {}
    try:
        config = tomllib.loads(file.read_text("utf-8"))
    except ValueError as error:
        raise KerasnerError(f"{file}: {error}") from None
    parts = [paths_in(config[part]) for part in ("train", "dev", "test") if config.get(part)]
    parts = [[Path(current_path(str(path), folder)) for path in paths] for paths in parts]
    return parts, {
        name: config[name] for name in ("encoding", "tag_column", "keep_empty") if config.get(name)
    }


def _trained_on(model: object) -> list[Document]:
    parts, reading = _run_data(model)
    for path in (path for paths in parts for path in paths if not path.exists()):
        say(f"warning: the run's data is no longer at {path}; give it with --labelled to leave it out")
    stored = [path for paths in parts for path in paths if path.is_file() or path.is_dir()]
    return read(stored, **reading).documents if stored else []


def _text_of(document: Document) -> str:
    return document.text or " ".join(token for sentence in document.sentences for token in sentence.tokens)


def _file_pieces(collection: Collection) -> Iterator[Piece | None]:
    with progress("reading", collection.size or None) as advance:
        yield from collection.pieces(advance)


def _text_pieces(texts: Iterable[str]) -> Iterator[Piece]:
    if isinstance(texts, str):
        raise TypeError("texts must be several texts, not one string")
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        yield from cut_document([text], Origin(number, None, {}))


def _entities(
    chosen: Sequence[Candidate], tagger: Tagger, chat: "Teacher[str] | None"
) -> list[list[Span] | None]:
    """Find each chosen text's entities, with the teacher if there is one. None stands for an unusable answer."""
    texts = [candidate.piece.text for candidate in chosen]
    if chat:
        return chat.label(texts)
    return [[Span(*entity[:3]) for entity in entities] for entities in tagger.tag_many(texts)]


def _prelabelled(
    chosen: Sequence[Candidate],
    found: Sequence[list[Span] | None],
    name_list: NameList | None,
    spelling: Mapping[str, str],
    pool: str,
) -> list[Task]:
    """Mark the entities that were `found` and the name list's matches in the chosen texts.

    A match replaces the entities that it overlaps, unless it lies inside a longer one. A text for which the teacher
    gave no usable answer is left out, since it would pass for one without entities.
    """
    texts, tasks = [candidate.piece.text for candidate in chosen], []
    matches = name_list.find_in_texts(texts) if name_list else [[] for _ in texts]
    for (piece, _), entities, own in zip(chosen, found, matches, strict=True):
        if entities is None:
            continue
        own = [
            Span(start, end, spelling[label.casefold()])
            for start, end, label in own
            if not any(e.start <= start and end <= e.end and e.end - e.start > end - start for e in entities)
        ]
        covered = {at for start, end, _ in own for at in range(start, end)}
        own += [e for e in entities if covered.isdisjoint(range(e.start, e.end))]
        part = f", from character {piece.offset}" if piece.offset or not piece.is_last else ""
        where = piece.record.describe(piece.offset) or f"document {piece.record.number}"
        tasks.append(Task(piece.text, sorted(own), f"{piece.record.file or pool}, {where}{part}"))
    return tasks
