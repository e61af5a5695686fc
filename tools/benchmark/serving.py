"""How fast `kerasner serve` answers beside a plain FastAPI wrapper round spaCy, and how it bears overload.

    python tools/benchmark/serving.py speed FILE [--spacy en_core_web_sm --seconds 3 --rounds 3]
    python tools/benchmark/serving.py overload FILE [--seconds 60]

FILE is labelled data, such as Worldwide's test.txt, of which only the sentences are used. The script starts its own
servers on 127.0.0.1, and needs the `serve` extra, spaCy with its small model, and psutil.
"""

import argparse
import asyncio
import json
import random
import re
import socket
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
import psutil
from rawtext import spaced

import kerasner

OURS = [sys.executable, "-m", "kerasner", "serve", "--port", "0"]


def serve_spacy(model: str, is_whole: bool) -> None:
    """Run the wrapper that a team would write, on the whole pipeline or on its entity recogniser alone."""
    import spacy
    import uvicorn
    from fastapi import FastAPI
    from pydantic import BaseModel

    nlp, app = spacy.load(model) if is_whole else spacy.load(model, enable=["ner"]), FastAPI()

    class Body(BaseModel):
        text: str

    @app.post("/tag")
    async def tag(
        body: Body,
    ):  # This is faster than a plain `def`, whose threads compete for the interpreter.
        found = nlp(body.text).ents
        return {
            "entities": [
                {"start": one.start_char, "end": one.end_char, "label": one.label_, "text": one.text}
                for one in found
            ]
        }

    listener = socket.create_server(("127.0.0.1", 0))
    print(f"127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])


@contextmanager
def started(command: list[str]) -> Iterator[tuple[psutil.Process, int]]:
    """Start a server, give its process and its port, and stop it afterwards."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = next(found[1] for line in process.stderr if (found := re.search(r"\.1:(\d+)", line)))
            yield psutil.Process(process.pid), int(port)
        finally:
            process.terminate()
            if logged := process.stderr.read():
                print(f"The server logged:\n{logged}")


def request(body: object, path: str = "/tag", host: str = "localhost") -> bytes:
    """Write out a request. A full HTTP client would take more time than the server that it measures."""
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    head = f"POST {path} HTTP/1.1\r\nHost: {host}\r\nContent-Type: application/json\r\nContent-Length: {len(data)}"
    return f"{head}\r\n\r\n".encode() + data


async def load(port: int, clients: int, seconds: float, choose, check) -> None:
    """Let each client send `choose()`'s requests one after another, and pass each answer to `check`."""
    end = time.monotonic() + seconds

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while time.monotonic() < end:
            data, expected = choose()
            writer.write(data)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            check(expected, int(head[9:12]), body)
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))


def rates(server: tuple[psutil.Process, int], requests: list[bytes], clients: int, seconds: float) -> tuple:
    """Give the answers for each second of the server's CPU time, and for each second on the clock."""
    (process, port), statuses = server, Counter()
    used, start = sum(process.cpu_times()[:2]), time.monotonic()
    choose, check = lambda: (random.choice(requests), None), lambda _, status, __: statuses.update([status])
    asyncio.run(load(port, clients, seconds, choose, check))
    assert set(statuses) == {200}, statuses
    return statuses[200] / (sum(process.cpu_times()[:2]) - used), statuses[200] / (time.monotonic() - start)


def speed(sentences: list[str], options: argparse.Namespace) -> None:
    """Print the median rates of the servers, which take turns."""
    requests = [request({"text": text}) for text in sentences]
    wrapper = [sys.executable, __file__, "wrapper", "--spacy", options.spacy]
    with started(OURS) as ours, started([*wrapper, "whole"]) as whole, started([*wrapper, "ner"]) as ner:
        servers = (ours, whole, ner)
        for server in servers:
            rates(server, requests, 4, 1)
        print(
            "| Clients | Requests a second | kerasner | spaCy | spaCy, `ner` alone |\n|---|---|---|---|---|"
        )
        for clients in (32, 1):
            rounds = [
                [rates(server, requests, clients, options.seconds or 3) for server in servers]
                for _ in range(options.rounds)
            ]
            for index, clock in enumerate(("of the server's CPU time", "on the clock")):
                own, *peers = (statistics.median(one[side][index] for one in rounds) for side in range(3))
                cells = " | ".join(f"{peer:,.0f} ({own / peer:.1f}×)" for peer in peers)
                print(f"| {clients} | {clock} | {own:,.0f} | {cells} |")


def overload(sentences: list[str], options: argparse.Namespace) -> None:
    """Send twice as many requests at once as the server holds, and compare every answer with the library's."""
    tagger, redactor = kerasner.Tagger.load(), kerasner.Redactor.load()

    def case(path: str, text: str, recall: float = 0) -> tuple[bytes, list]:
        found = redactor.redact(text).entities if path == "/redact" else tagger.with_recall(recall).tag(text)
        return request({"text": text, "recall": recall}, path), [one[:4] for one in found]

    sample = random.sample(sentences, 300)
    kinds = {
        70: [case("/tag", text, random.choice([0, 0, 3])) for text in sample],
        15: [case("/redact", text) for text in sample[:100]],
        0.5: [case("/tag", " ".join(sample[:200]))],
        0.1: [(request({"text": "a" * 1_100_000}), 413)],
        14.4: [
            (request(b'{"text": "cut'), 422),
            (request(b"\xff\xfe\xfd"), 400),
            (request({"text": 5}), 422),
            (request({"text": "Hi", "types": ["NO_SUCH_TYPE"]}), 422),
            (request({"text": "Hi", "key": {"placeholders": {"a": "b"}}}, "/restore"), 422),
            (request({"text": "Hi"}, host="other.test"), 403),
        ],
    }
    statuses, wrong = Counter(), Counter()

    def choose() -> tuple:
        return random.choice(random.choices(list(kinds.values()), list(kinds))[0])

    def check(expected: list | int, status: int, body: bytes) -> None:
        statuses[status] += 1
        got = [tuple(one.values())[:4] for one in json.loads(body)["entities"]] if status == 200 else status
        wrong[status] += got not in (expected, 503)

    async def run(process: psutil.Process, port: int) -> list[int]:
        seconds, memory = options.seconds or 60, []
        clients = asyncio.ensure_future(load(port, 512, seconds, choose, check))
        for _ in range(6):
            await asyncio.sleep(seconds / 6)
            memory.append(round(process.memory_info().rss / 1e6))
        await clients
        return memory

    with started(OURS) as (process, port):
        memory = asyncio.run(run(process, port))
        rates((process, port), [request({"text": sample[0]})], 1, 0.5)  # It must still answer.
    print(f"Answers by status: {dict(sorted(statuses.items()))}\nWrong answers: {wrong.total()}")
    print(f"Memory in MB after each sixth of the time: {memory}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=["speed", "overload", "wrapper"])
    parser.add_argument("file")
    parser.add_argument("--spacy", default="en_core_web_sm", help="The name or folder of spaCy's model.")
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if options.task == "wrapper":
        serve_spacy(options.spacy, is_whole=options.file == "whole")
        return
    random.seed(0)
    documents = kerasner.read(options.file).documents
    sentences = [spaced(sentence.tokens)[0] for document in documents for sentence in document.sentences]
    (speed if options.task == "speed" else overload)(sentences, options)


if __name__ == "__main__":
    main()
