import hashlib
import io
import re
import tarfile
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from kerasner import KerasnerError
from kerasner.data import remotes, vectors
from kerasner.data.download import Remote, locate
from support import SHARED_DATA, needs_corpora


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `body` on the loopback address, after one mishap for each of `faults`. Waits are noted, not made."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            http.requests += 1
            fault = http.faults.pop(0) if http.faults else 200
            if fault == "hang up":
                return
            self.send_response(200 if fault == "cut" else fault)
            self.send_header("Retry-After", 37)
            self.send_header("Content-Length", len(http.body))
            self.end_headers()
            self.wfile.write(http.body[:2] if fault == "cut" else http.body)

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("KERASNER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        http.body, http.faults, http.requests, http.waits = b"content", [], 0, []
        monkeypatch.setattr(time, "sleep", http.waits.append)
        http.url = f"http://127.0.0.1:{http.server_port}/"
        http.remote = Remote(http.url + "a", sha256(http.body), ("a",))
        http.kept = lambda: sorted(path.name for path in (tmp_path / "cache" / "x").iterdir())
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield http
        http.shutdown()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def test_the_wanted_members_of_a_zip_are_downloaded_once(server):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in ("v/a", "b", "unwanted"):
            archive.writestr(name, name)
    server.body = buffer.getvalue()
    for _ in range(2):
        found = locate("x", [Remote(server.url + "c.zip", sha256(server.body), ("b", "a"))])
        assert [path.read_text() for path in found.values()] == ["b", "v/a"]
    assert (server.requests, server.kept()) == (1, ["a", "b"])


def test_dropped_connections_and_a_busy_server_are_waited_out(server):
    server.faults = [429, "hang up", "cut", 429, 503]
    assert locate("x", [server.remote])["a"].read_bytes() == b"content"
    assert (server.requests, server.waits.count(37)) == (6, 3)


@pytest.mark.parametrize(
    ("fault", "reason", "requests"),
    [("cut", "Connection broken", 4), ("hang up", "closed connection", 4), (429, "429", 7), (404, "404", 1)],
)
def test_a_download_that_keeps_failing_gives_the_reason_and_leaves_nothing(server, fault, reason, requests):
    server.faults = [fault] * 50
    with pytest.raises(KerasnerError, match=f"could not download x .*{reason}.*Put a in"):
        locate("x", [server.remote])
    assert (server.requests, server.kept()) == (requests, [])


def test_a_wrong_hash_leaves_nothing(server):
    server.body = b"changed"
    with pytest.raises(KerasnerError, match="SHA256"):
        locate("x", [server.remote])
    assert server.kept() == []


def test_an_archive_without_a_hash_has_its_members_checked(server):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as tar:
        member = tarfile.TarInfo("senna/hash/a")
        member.size = 3
        tar.addfile(member, io.BytesIO(b"ox\n"))
    server.body = buffer.getvalue()
    with pytest.raises(KerasnerError, match="the SHA256 of a is"):
        locate("x", [Remote(server.url + "s.tgz", None, ("a",), (sha256(b"hen\n"),))])
    assert server.kept() == []
    found = locate("x", [Remote(server.url + "s.tgz", None, ("a",), (sha256(b"ox\n"),))])
    assert found["a"].read_text() == "ox\n"


def test_what_has_no_hash_is_never_fetched_but_may_be_put_in_place(server, write, tmp_path, monkeypatch):
    remote = Remote(server.url + "a", None, ("a",))
    write("half", "cache/x/.partial-1/a")
    with pytest.raises(KerasnerError, match="no hash is known"):
        locate("x", [remote])
    path = write("here", "second/x/a")
    monkeypatch.setenv("KERASNER_DATA", f"{tmp_path / 'first'}:{tmp_path / 'second'}")
    assert (locate("x", [remote]), server.requests) == ({"a": path}, 0)


def test_a_failed_download_of_vectors_names_the_ways_round_it(server, monkeypatch):
    server.faults = [404]
    monkeypatch.setitem(remotes.VECTORS, "glove", server.remote)
    with pytest.raises(KerasnerError, match=r"404.*KERASNER_DATA.*--vectors PATH.*--vectors none"):
        vectors.load_vectors("glove")


def test_addresses_in_repositories_name_a_revision():
    for remote in (*sum(remotes.DATASETS.values(), ()), *remotes.VECTORS.values()):
        if re.search("github|huggingface", remote.url):
            assert re.search("/[0-9a-f]{40}/", remote.url)


@needs_corpora
def test_the_hashes_are_those_of_the_public_files():
    senna = remotes.SENNA_LEXICON
    expected = {f"senna/{file}": known for file, known in zip(senna.files, senna.file_hashes, strict=True)}
    expected |= {
        f"{name}/{r.files[0]}": r.sha256 for name in ("wnut17", "ptb") for r in remotes.DATASETS[name]
    }
    assert {file: sha256((SHARED_DATA / file).read_bytes()) for file in expected} == expected
