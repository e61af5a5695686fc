import json
import os
import runpy
import shutil
import subprocess
from types import SimpleNamespace

import pytest

from kerasner.modelfile.model_file import ENGLISH, PII, ModelFile
from kerasner.text.pieces import cut_texts
from support import ROOT

tool = SimpleNamespace(**runpy.run_path(str(ROOT / "tools" / "agreement.py")))


@pytest.fixture(scope="module")
def texts():
    return tool.mixed_documents()


@pytest.fixture(scope="module")
def expected(texts):
    return tool.in_python(ENGLISH, texts, 0)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    if not os.environ.get("ONNXRUNTIME"):
        pytest.skip("$ONNXRUNTIME does not name a folder with onnxruntime's C library")
    return tool.build_c(os.environ["ONNXRUNTIME"], tmp_path_factory.mktemp("c"))


@pytest.fixture
def run_in(request, tmp_path):
    if request.param == "c":
        program = request.getfixturevalue("program")
        return lambda texts, recall: tool.in_c(program, ENGLISH, texts, recall, tmp_path)
    if not (shutil.which("node") and (ROOT / "examples/web/node_modules/playwright-core").is_dir()):
        pytest.skip("this needs Node, and `npm install` in examples/web")
    if request.param == "browser" and not (os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("Chromium is not on PATH")
    return lambda texts, recall, model=ENGLISH: tool.in_javascript(
        request.param, model, texts, recall, tmp_path
    )


def assert_same(expected, found):
    """Runtimes round differently, so a rare tie between two readings, neither of them likely, may fall either way."""
    differing, gap = tool.differences(expected, found)
    # The long documents repeat their phrases, and a tie with them.
    assert len({text for *_, text, _ in differing}) <= 2 + sum(map(len, expected)) // 4000
    assert all(score < 0.6 for *_, score in differing), differing
    assert gap < 0.05


def test_the_documents_are_mixed(texts, expected):
    assert len(texts) == 200
    assert sum(len(list(cut_texts([text]))) > 1 for text in texts) == 19
    assert sum(map(len, expected)) > 5000


@pytest.mark.parametrize("run_in", ["node", "browser", "c"], indirect=True)
def test_it_finds_the_entities_that_python_finds(run_in, texts, expected):
    assert_same(expected, run_in(texts, 0))


@pytest.mark.parametrize("run_in", ["node", "c"], indirect=True)
def test_recall_does_what_it_does_in_python(run_in, texts, expected):
    eager = tool.in_python(ENGLISH, texts[-20:], 3)
    assert len(tool.differences(expected[-20:], eager)[0]) > 5
    assert_same(eager, run_in(texts[-20:], 3))


@pytest.mark.parametrize("run_in", ["node", "wasm"], indirect=True)
def test_the_module_takes_a_file_with_required_inputs(run_in, tmp_path):
    ModelFile.read(PII).write(model := tmp_path / "required.onnx", required_inputs=True)
    texts = ["🚀 Maria Okafor flew to Germany.", "Write to mo@example.com."]
    expected = tool.in_python(PII, texts, 1)
    assert all(expected)
    assert not tool.differences(expected, run_in(texts, 1, model))[0]


def test_c_reads_standard_input(program):
    text = '🚀 "Maria Okafor" flew to Germany.\n'
    record = json.loads(subprocess.check_output([program, ENGLISH], input=text.encode()))
    assert record["text"] == text
    assert [(e["start"], e["end"], e["label"]) for e in record["entities"]] == [
        (3, 15, "PER"),
        (25, 32, "LOC"),
    ]


@pytest.mark.parametrize(
    ("arguments", "data", "message"),
    [
        ([], b"", "usage"),
        (["-r", "high", ENGLISH], b"", "usage"),
        ([ROOT / "README.md"], b"", "format 2"),
        ([ROOT / "tests/format1/int8.onnx"], b"Ada", "format 2"),
        ([ENGLISH, "missing.txt"], b"", "missing.txt"),
        ([ENGLISH], b"Zo\xeb went", "not UTF-8 at byte 2"),
        ([ENGLISH], b"\xc0\x80", "not UTF-8 at byte 0"),
        ([ENGLISH], b"a\xf0\x9f", "not UTF-8 at byte 1"),
    ],
)
def test_c_says_what_is_wrong(program, arguments, data, message):
    done = subprocess.run([program, *arguments], input=data, capture_output=True)
    assert done.returncode in (1, 2)
    assert message in done.stderr.decode()
