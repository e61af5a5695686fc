import re
import shlex
import shutil

from chat_mock import chat_server, completion

from kerasner import Run, read
from kerasner.config import settings
from support import ROOT, run_command


def test_the_tutorial(tmp_path, monkeypatch, tiny_encoder):
    """Runs its commands as written, but with fewer epochs, a tiny encoder, and a chat server that knows some names."""
    monkeypatch.chdir(shutil.copytree(ROOT / "docs", tmp_path / "docs"))
    monkeypatch.setattr(settings, "_MOST_EPOCHS", 10)
    labelled = read("doccano-export.jsonl").documents
    names = {
        document.text[start:end]: label for document in labelled for start, end, label in document.entities
    }
    commands = re.findall(r"^kerasner (.*)$", (ROOT / "docs" / "tutorial.md").read_text(), re.MULTILINE)
    with chat_server(lambda text: completion([pair for pair in names.items() if pair[0] in text])) as server:
        for line in commands:
            line = line.replace("http://localhost:8080/v1", server.url).replace(
                "FacebookAI/roberta-base", tiny_encoder
            )
            printed = run_command(
                *shlex.split(line + " --epochs 8 --budget 400" * line.startswith("distill"))
            )
    assert re.search(r"\tTREATMENT\t.*\tneem oil", printed)
    assert Run.load("runs/described").test.f1 > 0.5 and Run.load("runs/mine").history[0].dev_f1 < 0.9
    chosen = {document.text for document in read("round-2.jsonl", keep_empty=True).documents}
    assert len(chosen) == 20 and not chosen & {document.text for document in labelled}
