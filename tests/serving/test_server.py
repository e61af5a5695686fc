import asyncio
import json
import re
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import pytest

from kerasner import KerasnerError, Key, Tagger
from kerasner.serving import guards
from kerasner.serving.settings import Settings
from kerasner.serving.shared_calls import SMALL_REQUEST, SharedCalls

HEADERS = {"Content-Type": "application/json", "Authorization": "Bearer s3cret"}
TEXT = "Ada Lovelace flew to New York on Monday \U0001f600 \ud800."


@contextmanager
def running(*options):
    command = [sys.executable, "-m", "kerasner", "serve", "--port", "0", "--token", "s3cret", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process, int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
        finally:
            process.terminate()
        assert (process.stdout.read(), process.wait()) == ("", 0)  # Nothing of any request was logged.


@pytest.fixture(scope="module")
def port():
    options = ["--max-bytes", "50000", "--allow-host", "ner.test", "--allow-origin", "https://app.test/"]
    with running(*options) as (_, port):
        yield port


def ask(port, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", port, timeout=120)
    data = json.dumps(body) if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", path, data, HEADERS | headers)
    response = connection.getresponse()
    content = response.read()
    connection.close()
    return response.status, json.loads(content) if "json" in response.getheader("Content-Type") else content


def test_requests_that_arrive_together_each_get_what_the_tagger_gives_for_their_options(port):
    tagger = Tagger.load()
    bodies = [
        {"text": TEXT * repeats, "recall": recall, "types": types}
        for repeats in (0, 1, 2, 200)
        for recall in (0, 8)
        for types in (None, tagger.labels[:6])
    ]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda body: ask(port, "/tag", body)[1]["entities"], bodies))
    for body, entities in zip(bodies, answers, strict=True):
        expected = tagger.with_recall(body["recall"]).with_types(body["types"]).tag(body["text"])
        assert [tuple(one.values())[:4] for one in entities] == [one[:4] for one in expected]
    many = ask(port, "/tag", {"texts": ["", TEXT]})[1]["results"]
    assert [len(one["entities"]) for one in many] == [0, len(tagger.tag(TEXT))] != [0, 0]
    assert ask(port, "/tag", {"texts": []}) == (200, {"results": []})
    assert ask(port, "/model")[1]["labels"] == tagger.labels


def test_the_key_travels_with_the_client(port, tmp_path):
    first = ask(port, "/redact", {"text": "Write to mo@example.com."})[1]
    more = ask(port, "/redact", {"texts": ["jo@example.com", "mo@example.com"], "key": first["key"]})[1]
    assert [one["text"] for one in more["results"]] == ["<EMAIL_2>", "<EMAIL_1>"]
    assert ask(port, "/redact", {"text": "jo@example.com"})[1]["text"] == "<EMAIL_1>"
    assert ask(port, "/redact", {"text": "jo@example.com", "types": ["id"]})[1]["entities"] == []
    restored = ask(port, "/restore", {"text": "<EMAIL_2> <EMAIL_3>", "key": more["key"]})[1]
    assert restored == {"text": "jo@example.com <EMAIL_3>", "unknown": ["<EMAIL_3>"]}
    (tmp_path / "key.json").write_text(json.dumps(more["key"]))
    assert Key.load(tmp_path / "key.json")["<EMAIL_1>"] == "mo@example.com"


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/tag", {"text": ["Okafor"]}, 422),
        ("/tag", {"text": "Okafor", "texts": ["Okafor"]}, 422),
        ("/tag", {"text": "", "Okafor": 1}, 422),
        ("/tag", {"text": "", "types": ["Okafor"]}, 422),
        ("/tag", b'{"text": "Okafor", "recall": NaN}', 422),
        ("/tag", b'{"text": "Okafor', 422),
        ("/tag", b'{"text": "Okafor\xff"}', 400),
        ("/tag", b"[" * 40_000, 400),
        ("/tag", {"text": "Okafor" * 10_000}, 413),
        ("/tag", [b"Okafor" * 5000] * 2, 413),
        ("/Okafor?text=Okafor", None, 404),
        ("/redact", {"text": "", "key": {"placeholders": {"Okafor": "Okafor"}}}, 422),
        ("/redact", {"text": "", "key": {"placeholders": {"Okafor": 1}}}, 422),
        ("/restore", {"text": "<ID_1>" * 999, "key": {"placeholders": {"<ID_1>": "Okafor" * 999}}}, 422),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_refused_without_being_quoted(port, path, body, status):
    answer = ask(port, path, body)
    assert answer[0] == status and "Okafor" not in answer[1]["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test:80"}, 403),
        ({"Host": "NER.test:80"}, 200),
        ({"Host": "[::1]:80"}, 200),
        ({"Origin": "https://other.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "*"}, 403),
        ({"Origin": "http://localhost:1", "Host": "localhost:2"}, 403),
        ({"Origin": "http://localhost:2", "Host": "localhost:2"}, 200),
        ({"Origin": "https://app.test"}, 200),
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer s3cr\xe9t"}, 401),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_the_guards(port, headers, status):
    assert ask(port, "/tag", {"text": "Hi"}, **headers)[0] == status


def test_endless_headers_are_cut_off(port):
    with socket.create_connection(("127.0.0.1", port), 120) as client, suppress(ConnectionError):
        client.sendall(b"GET /health HTTP/1.1\r\nLong: " + b"a" * 2_000_000)
        assert client.recv(12) == b"HTTP/1.1 400"


def test_the_docs_load_nothing_from_elsewhere_and_need_no_token(port):
    page = ask(port, "/docs", Authorization="")[1].decode()
    links = [*re.findall(r'(?:src|href)="([^"]+)"', page), "/openapi.json", "/health"]
    assert len(links) > 3 and all(re.match("/[a-z]", link) for link in links)
    assert {ask(port, link, Authorization="")[0] for link in links} == {200}
    assert ask(port, "/model", Authorization="")[0] == 401


@contextmanager
def half_sent(port):
    """Open a request, and wait until the server asks for its body, which is then two bytes short of whole."""
    headers = "".join(f"{name}: {value}\r\n" for name, value in HEADERS.items())
    with socket.create_connection(("127.0.0.1", port), 120) as client, client.makefile("rb") as answer:
        head = f"POST /tag HTTP/1.1\r\nHost: localhost\r\n{headers}Content-Length: 11\r\nExpect: 100-continue"
        client.sendall(f"{head}\r\n\r\n".encode())
        assert b" 100 " in answer.readline() + answer.readline()
        client.sendall(b'{"text":"')
        yield client, answer


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
@pytest.mark.parametrize("workers", ["1", "2"])
def test_a_full_server_says_so_and_sigterm_finishes_open_requests(workers):
    with running("--max-requests", "1", "--workers", workers) as (process, port), half_sent(port) as pair:
        if workers == "1":
            assert (ask(port, "/tag", {"text": ""})[0], ask(port, "/health")[0]) == (503, 200)
        process.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.7)
        pair[0].sendall(b'"}')
        assert pair[1].read().endswith(b'{"entities": []}')
        process.wait(120)


def test_only_a_token_or_a_flag_opens_the_server_to_a_network():
    for host in ("0.0.0.0", "::", "", "ner.test"):
        with pytest.raises(KerasnerError, match="KERASNER_TOKEN"):
            Settings(host=host)
        assert Settings(host=host, no_token=True) and "s3cret" not in repr(
            Settings(host=host, token="s3cret")
        )


def test_requests_of_one_turn_share_a_call_and_a_large_one_holds_none_up():
    calls, release = [], threading.Event()

    def work(options, items):
        assert options != "large" or release.wait(120)
        calls.append(items)
        return [options + item for item in items]

    async def main(shared):
        large = asyncio.ensure_future(shared.run("large", ["0"], SMALL_REQUEST + 1))
        small = [shared.run("a", ["1", "2"], 9), shared.run("b", ["3"], 9), shared.run("a", ["4"], 9)]
        assert await asyncio.gather(*small) == [["a1", "a2"], ["b3"], ["a4"]]
        release.set()
        await large

    with ThreadPoolExecutor(1) as executor:
        asyncio.run(main(SharedCalls(work, executor)))
    assert calls == [["1", "2", "4"], ["3"], ["0"]]


@pytest.mark.parametrize(("delay", "status"), [(0, 500), (60, 408)])
def test_a_failure_or_a_stalled_client_logs_no_text_and_frees_its_place(monkeypatch, capsys, delay, status):
    async def app(scope, receive, send):
        raise ValueError((await receive())["body"])

    async def receive():
        if delay:
            await asyncio.sleep(delay)
        return {"type": "http.request", "body": b"Okafor"}

    async def send(message):
        sent.append(message)

    monkeypatch.setattr(guards, "BODY_SECONDS", 0.01)
    headers = [(b"host", b"localhost"), (b"content-type", b"application/json")]
    guarded, sent = guards.Guards(app, Settings(max_requests=1)), []
    for _ in range(2):
        asyncio.run(
            guarded({"type": "http", "method": "POST", "path": "/", "headers": headers}, receive, send)
        )
    assert [message["status"] for message in sent[::2]] == [status, status]
    assert "Okafor" not in str(sent) + capsys.readouterr().err
