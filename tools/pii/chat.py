"""Real support chat, in which the nicknames label themselves: they are whatever names speak in the same log."""

import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from faker.providers.person.en_US import Provider
from grammar import Piece

_MESSAGE = re.compile(r"(?m)^\[\d\d:\d\d\] <([^>\s]+)> (.{2,200})$")
_WORD = re.compile(r"(\w+(?:-\w+)*)")
# Nothing labels these, so a message that has one would teach that it is not personal.
_UNLABELLED = re.compile(r"@|\d+\.\d+\.\d+\.\d+|/home/|/~|(?i:my name|[0-9a-f]{12}|(?:[0-9a-f]{2}:){5})")
_COMMON_IN_LOGS = 12
"""A nickname is also an ordinary word if it is used in this many logs in which nobody has it."""


class Chat(NamedTuple):
    """Labelled messages without their speakers, the speakers' nicknames, and the other words that several logs use."""

    messages: list[list[Piece]]
    nicknames: list[str]
    words: list[str]


def read_chat(folder: Path) -> Chat:
    """Read the logs `*.raw.txt` in a folder, whose lines are `[09:14] <nickname> message`.

    A message is left out if it has a common given name, or a nickname that may there be an ordinary word.
    """
    logs = [_MESSAGE.findall(path.read_text("utf-8", "replace")) for path in sorted(folder.glob("*.raw.txt"))]
    speakers = [{nickname.lower() for nickname, _ in log} for log in logs]
    uses = Counter(
        word
        for log, own in zip(logs, speakers, strict=True)
        for word in set(_WORD.findall(" ".join(text for _, text in log).lower())) - own
    )
    common = {word for word, count in uses.items() if count >= _COMMON_IN_LOGS}
    given = {name.lower() for name in Provider.first_names} - {
        "will",
        "max",
        "mark",
        "bill",
        "april",
        "grant",
    }
    messages = []
    for log, own in zip(logs, speakers, strict=True):
        for _, text in log:
            items = _WORD.split(text)
            is_nickname = [item.lower() in own and item.lower() not in common for item in items]
            # Whatever is addressed at the start of a message is somebody, even if it is misspelt or a word.
            is_addressed = len(items) > 2 and not items[0] and items[2][:2] in (": ", ", ")
            if is_addressed and items[1].lower() in own:
                is_nickname[1] = True
            elif is_addressed and items[1].lower() not in common:
                continue
            others = {item.lower() for item, flag in zip(items, is_nickname, strict=True) if not flag}
            if given.isdisjoint(others) and not _UNLABELLED.search(text):
                messages.append(
                    [Piece(item, "USERNAME" * flag) for item, flag in zip(items, is_nickname, strict=True)]
                )
    nicknames = {nickname for log in logs for nickname, _ in log if nickname.lower() not in common}
    words = {word for word, count in uses.items() if count > 2 and word[0].isalpha()} - given
    return Chat(messages, sorted(filter(_WORD.fullmatch, nicknames)), sorted(words.difference(*speakers)))
