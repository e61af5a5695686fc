import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kerasner import KerasnerError, Key
from kerasner.redaction.key_file import KeyFile
from kerasner.redaction.spans import Span

VALUES = {"<PERSON_1>": 'Zoë "Z"\n\ud83d', "<PERSON_2>": "Tom"}


def hide(key, value):
    return key.substitute(value, [Span(0, len(value), "PERSON")])


@pytest.fixture
def path(tmp_path):
    key = Key()
    key.add([("<ID_1>", None), *VALUES.items()])
    key.save(tmp_path / "key.json")
    return tmp_path / "key.json"


def test_a_key_is_private_json_with_a_version(path):
    assert json.loads(path.read_text()) == {"format": 1, "placeholders": {"<ID_1>": None, **VALUES}}
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600
    assert Key.load(path) == VALUES


@pytest.mark.parametrize("layout", [{}, {"indent": 2, "sort_keys": True}, None])
def test_a_key_is_extended_in_any_layout_and_never_overwritten(path, layout):
    if layout is not None:
        path.write_text(json.dumps(json.loads(path.read_text()), **layout))
    key = Key.load(path)
    assert (hide(key, "Tom"), hide(key, "Eve")) == ("<PERSON_2>", "<PERSON_3>")
    key.save(path)
    before = path.read_bytes()
    hide(other := Key(), "Eve")
    with pytest.raises(KerasnerError, match="gives <PERSON_1> another value"):
        other.save(path)
    assert path.read_bytes() == before
    assert Key.load(path) == VALUES | {"<PERSON_3>": "Eve"}


def test_a_crash_at_any_byte_of_an_extension_loses_no_earlier_entry(path):
    before, key = path.read_bytes(), Key.load(path)
    hide(key, "Eve")
    key.save(path)
    after = path.read_bytes()
    for size in range(len(before) - 4, len(after)):
        path.write_bytes(after[:size] + before[size:])
        assert Key.load(path).items() >= VALUES.items()
        key.save(path)
        assert Key.load(path) == key


def test_writers_at_the_same_time_agree_on_every_placeholder(tmp_path):
    def work(worker):
        file, given = KeyFile(tmp_path / "key.json", Key()), {}
        for number in range(50):
            for value in (f"shared {number}", f"own {worker} {number}"):
                with file.extending():
                    given[hide(file.key, value)] = value
        return given

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, range(4)))
    stored = json.loads((tmp_path / "key.json").read_text())["placeholders"]
    assert len(stored) == 250 and all(given.items() <= stored.items() for given in results)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Dear Ada", "not a kerasner key"),
        ('{"name": "Ada"}', "not a kerasner key"),
        ('{"format": 1, "placeholders": {"Ada": 1}}', "not a kerasner key"),
        ('{"format": 1, "placeholders": {\n"<A_1>": Ada,\n"<A_2>": "x"\n}}\n', "damaged"),
        ('{"format": 2, "values": []}', "upgrade"),
    ],
)
def test_another_file_is_refused_without_being_shown_or_changed(write, content, message):
    path = write(content)
    with pytest.raises(KerasnerError, match=message) as caught:
        Key().save(path)
    assert "Ada" not in str(caught.value) and path.read_text() == content
