"""Tagging a stream of documents of any size, in this process or in several."""

from collections.abc import Generator, Iterable

from kerasner.runtime.cores import usable_cores
from kerasner.runtime.tagger import Entity, Tagger
from kerasner.text.pieces import Piece, in_groups


def tag_stream(
    tagger: Tagger, pieces: Iterable[Piece | None], jobs: int = 1
) -> Generator[list[tuple[Piece, list[Entity]]], None, None]:
    """Yield groups of pieces with their entities, in order, from `jobs` processes, or one on each core for 0.

    None among `pieces` sends on what has been gathered. If they end in an error, it is raised after the results of
    all the pieces before it.
    """
    groups = in_groups(pieces)
    if jobs == 1:
        yield from map(tagger.tag_pieces, groups)
    else:
        from kerasner.runtime.processes import tag_in_processes

        yield from tag_in_processes(tagger, groups, jobs or usable_cores())
