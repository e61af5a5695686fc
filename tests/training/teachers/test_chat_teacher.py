import json
import os
import re
import shutil
import threading
import time
from collections import Counter

import llama_server
import pytest
from chat_mock import chat_server, completion
from hypothesis import given
from hypothesis import strategies as st

from kerasner import KerasnerError, Run, read, suggest
from kerasner.config.building import build_config
from kerasner.config.settings import TaggerConfig
from kerasner.training.tagger.data import load_data
from kerasner.training.teachers import chat_client
from kerasner.training.teachers.chat_teacher import PASSAGE, ChatTeacher
from kerasner.training.teachers.type_descriptions import EntityType
from support import ANY_TEXT, run_command

TYPES = [EntityType("DISH", "A food or a drink.", ["pho"]), EntityType("CITY", "A city.", [])]
NAMES = {"pad thai": "DISH", "soup": "DISH", "cola": "DISH", "Oslo": "CITY", "New York": "CITY"}
TEXTS = [
    f"{start} {dish} in {city}."
    for start in ("We ate", "Nobody sells", "I miss the", "Where is there good", "They deliver", "Try the")
    for dish in ("pad thai", "soup", "cola")
    for city in ("Oslo", "New York")
]
KEY = "sk-never-to-be-stored"


def knowing(text):
    return completion([(name, label) for name, label in NAMES.items() if name in text])


@pytest.fixture(autouse=True)
def _fresh_and_quick(tmp_path, monkeypatch):
    monkeypatch.setenv("KERASNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KERASNER_API_KEY", KEY)
    monkeypatch.setattr(chat_client, "_RETRY", chat_client._RETRY.new(backoff_factor=0, backoff_jitter=0))


@pytest.fixture
def files(write):
    """The settings that name a file of types and a file of texts."""
    types = write('DISH = "A food or a drink."\nCITY = "A city."\n', "types.toml")
    lines = "".join(json.dumps({"text": text}) + "\n" for text in TEXTS)
    return {"types": types, "text": write(lines, "texts.jsonl")}


def load(server, files, **options):
    options |= {"teacher": "chat", "teacher_url": server.url, "vectors": "none"}
    return load_data(build_config(TaggerConfig, options=files | options))


def test_a_model_from_descriptions_alone_and_the_key_goes_nowhere_else(files, tmp_path, capsys):
    with chat_server(knowing) as server:
        printed = run_command(
            "distill", "--teacher", "chat", "--teacher-url", server.url, "--types", files["types"],
            "--text", files["text"], "--epochs", 15, "-o", tmp_path / "run",
        )  # fmt: skip
    said, run = capsys.readouterr().err, Run.load(tmp_path / "run")
    assert [(e.text, e.label) for e in run.tagger.tag("They sell soup in Oslo.")] == [
        ("soup", "DISH"),
        ("Oslo", "CITY"),
    ]
    assert "starts from the model en" in said and f"sending {len(TEXTS)} texts" in said
    assert "agreement with the teacher" in printed and run.teacher_labelled_dev
    assert sorted(server.texts) == sorted(TEXTS)
    request = server.requests[0]
    assert (request["key"], request["path"]) == (f"Bearer {KEY}", "/v1/chat/completions")
    assert request["response_format"]["type"] == "json_schema"
    assert "A food or a drink." in request["messages"][0]["content"]
    assert KEY not in said + printed
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    "failure",
    [
        completion('{"entities": [{"text": "soup", "ty'),
        completion('{"entities": []}', "length"),
        completion('{"entities": []}', "content_filter"),
        completion('{"entities": {}}'),
        completion('{"entities": [{"text": 1, "type": "DISH"}]}'),
        completion("{}"),
        completion(""),
        completion("There are none."),
        completion(None),
        (200, "<html>Welcome</html>", {}),
        (400, '{"error": "the prompt is too long"}', {}),
    ],
)
def test_an_unusable_answer_never_becomes_no_entities(failure, files, capsys):
    with chat_server(lambda text: failure if text == TEXTS[0] else knowing(text)) as server:
        data = load(server, files)
    documents = data.splits.train + data.splits.dev
    assert len(documents) == len(TEXTS) - 1 and all(document.sentences[0].spans for document in documents)
    assert f"1 of {len(TEXTS)} texts got no usable answer" in capsys.readouterr().err


def test_rate_limits_and_one_broken_answer_are_tried_again():
    replies = iter([(429, "", {"Retry-After": "0"}), (503, "", {}), completion("{"), knowing("soup")])
    with chat_server(lambda text: next(replies)) as server:
        assert ChatTeacher("chat", server.url, TYPES).label(["Hot soup"]) == [[(4, 8, "DISH")]]


def test_invented_strings_and_types_are_dropped_and_counted(capsys):
    listed = [("soup", "dish"), ("stew", "DISH"), ("Oslo", "PLANET"), ("", "CITY"), ("col", "DISH")]
    with chat_server(lambda text: completion(listed)) as server:
        found = ChatTeacher("chat", server.url, TYPES).label(["Oslo has soup, chocolate and more soup."])
    assert found == [[(9, 13, "DISH"), (34, 38, "DISH")]]
    assert "4 of the 5 names" in capsys.readouterr().err


def test_an_interrupted_run_pays_for_nothing_twice_but_another_model_or_prompt_does():
    with chat_server(lambda text: knowing(text) if len(server.texts) <= 10 else (402, "", {})) as server:
        with pytest.raises(KerasnerError, match="402"):
            ChatTeacher("chat", server.url, TYPES, concurrency=1).label(TEXTS)
        server.reply = knowing
        for model, types, asked in (("chat", TYPES, TEXTS[10:]), ("chat", TYPES, []), ("other", TYPES, TEXTS),
                                    ("chat", TYPES[:1], TEXTS)):  # fmt: skip
            server.texts.clear()
            assert all(ChatTeacher(model, server.url, types).label(TEXTS))
            assert sorted(server.texts) == sorted(asked)


def test_a_teacher_that_mostly_fails_is_stopped_early_and_asked_again_later():
    texts = [f"Soup number {number}" for number in range(500)]
    with chat_server(lambda text: completion("Sorry.")) as server:
        with pytest.raises(KerasnerError, match=r"unusable.*not the JSON"):
            ChatTeacher("chat", server.url, TYPES).label(texts)
        assert len(server.texts) < 60
        server.reply = knowing
        assert ChatTeacher("chat", server.url, TYPES).label(texts[:5]) == [[]] * 5


def test_no_more_requests_are_open_than_the_concurrency():
    lock, counts = threading.Lock(), Counter()

    def slow(text):
        with lock:
            counts["open"] += 1
            counts["most"] = max(counts["most"], counts["open"])
        time.sleep(0.02)
        with lock:
            counts["open"] -= 1
        return knowing(text)

    with chat_server(slow) as server:
        ChatTeacher("chat", server.url, TYPES, concurrency=3).label(TEXTS)
    assert 1 < counts["most"] <= 3


def test_text_follows_no_redirect_and_no_proxy(monkeypatch):
    with (
        chat_server(knowing) as other,
        chat_server(lambda text: (307, "", {"Location": other.url})) as server,
    ):
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(KerasnerError, match="redirects are not followed"):
            ChatTeacher("chat", server.url, TYPES).label(["soup"])
    assert (server.texts, other.texts) == (["soup"], [])


def test_a_key_is_not_repeated_in_an_error_and_cannot_be_put_in_the_address():
    with (
        chat_server(lambda text: (401, f"{KEY} is wrong", {})) as server,
        pytest.raises(KerasnerError) as error,
    ):
        ChatTeacher("chat", server.url, TYPES).label(["soup"])
    assert "KERASNER_API_KEY" in str(error.value) and KEY not in str(error.value)
    for url in (server.url.replace("//", f"//me:{KEY}@"), f"{server.url}?key={KEY}"):
        with pytest.raises(KerasnerError, match="must not have a password") as error:
            ChatTeacher("chat", url, TYPES)
        assert KEY not in str(error.value)


def test_a_budget_is_spent_on_what_suggest_would_choose(files, capsys):
    with chat_server(knowing) as server:
        load(server, files, budget=12)
    chosen = suggest(files["text"], count=12, types=files["types"])
    assert sorted(server.texts) == sorted(task.text for task in chosen.tasks)
    assert f"of the {len(TEXTS)} texts" in capsys.readouterr().err


def test_each_line_can_be_a_text_of_its_own(files, write):
    with chat_server(knowing) as server:
        load(server, files, text=write("\r\n".join([*TEXTS, "", TEXTS[0]])), text_lines=True)
    assert sorted(server.texts) == sorted(TEXTS)


def test_nothing_is_sent_if_the_labelled_data_has_other_types(files):
    with chat_server(knowing) as server, pytest.raises(KerasnerError, match="differ"):
        load(server, files, dataset="demo")
    assert not server.texts


def test_suggest_pre_labels_only_the_chosen_texts_with_the_teacher(files, tmp_path):
    with chat_server(lambda text: knowing(text) if text != server.texts[0] else completion("{")) as server:
        run_command(
            "suggest", files["text"], "--teacher", "chat", "--teacher-url", server.url, "--types", files["types"],
            "--count", 5, "-o", tmp_path / "next.jsonl",
        )  # fmt: skip
    documents = read(tmp_path / "next.jsonl", keep_empty=True).documents
    assert len(set(server.texts)) == 5 and len(documents) == 4
    for document in documents:
        marked = {document.text[start:end]: label for start, end, label in document.entities}
        assert marked == {name: label for name, label in NAMES.items() if name in document.text}


def test_a_long_text_is_sent_in_whole_sentences_and_gets_its_own_offsets():
    text = " ".join(TEXTS * 4)
    with chat_server(knowing) as server:
        (found,) = ChatTeacher("chat", server.url, TYPES).label([text])
    assert all(len(passage) <= PASSAGE and passage.rstrip().endswith(".") for passage in server.texts)
    assert [span[:2] for span in found] == [match.span() for match in re.finditer("|".join(NAMES), text)]


@given(ANY_TEXT, st.data())
def test_any_answer_gives_ordered_spans_inside_the_text(text, data):
    parts = st.tuples(st.integers(0, len(text)), st.integers(1, 9)).map(lambda at: text[at[0] :][: at[1]])
    answer = data.draw(
        st.lists(st.tuples(parts | ANY_TEXT, st.sampled_from(["DISH", "city", "?"])), max_size=6)
    )
    spans = ChatTeacher("chat", "http://localhost", TYPES).read(text, answer)
    edges = [0, *(edge for span in spans for edge in span[:2]), len(text)]
    assert edges == sorted(edges) and all(
        start < end and label in ("DISH", "CITY") for start, end, label in spans
    )


def test_a_real_llama_cpp_server(tmp_path, monkeypatch):
    program = os.environ.get("LLAMA_SERVER") or shutil.which("llama-server")
    if not program:
        pytest.skip("llama.cpp's llama-server is not on the PATH, and LLAMA_SERVER does not name it")
    pytest.importorskip("gguf")
    llama_server.write_gguf(model := tmp_path / "model.gguf")
    with llama_server.serving(program, model, KEY) as url:
        (listed,) = ChatTeacher("small", url, TYPES).answers(["We ate soup in Oslo."])
        monkeypatch.setenv("KERASNER_API_KEY", "wrong")
        with pytest.raises(KerasnerError, match="401"):
            ChatTeacher("small", url, TYPES).label(["Oslo"])
    model.unlink()
    # So small a model is seldom right. It keeps to the form and the types only because the server enforces the schema.
    assert listed and {label for _, label in listed} <= {"DISH", "CITY"}
