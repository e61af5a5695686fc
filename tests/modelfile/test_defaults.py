import json

import numpy as np
import onnxruntime
import pytest

from kerasner import Tagger, export_model
from kerasner.modelfile.model_file import ModelFile, model_path
from support import ROOT, run_command

TEXTS = [
    "Maria Okafor flew to Germany.",
    "Dr. Jordan Sterling wrote to mo@example.com.",
    "Sterling left Jordan.",
]


@pytest.fixture(scope="module", params=["en", "pii"])
def forms(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("required") / "model.onnx"
    ModelFile.read(request.param).write(path, required_inputs=True)
    return request.param, path


def test_plain_onnxruntime_loads_it_quietly_and_takes_its_options(forms, capfd):
    name, path = forms
    session = onnxruntime.InferenceSession(path)
    assert not capfd.readouterr().err
    assert path.stat().st_size - model_path(name).stat().st_size < 1000  # the room that --max-size leaves
    assert not session.get_overridable_initializers()
    listed = json.loads(session.get_modelmeta().custom_metadata_map["kerasner.defaults"])
    assert {one.name for one in session.get_inputs()} == {"text", *listed}
    feeds = {key: np.array(one["values"], one["type"]).reshape(one["shape"]) for key, one in listed.items()}
    feeds["text"] = np.frombuffer(TEXTS[0].encode(), np.uint8)

    def spans(recall):
        return session.run(["code_points"], feeds | {"recall": np.array(recall, np.float32)})[0].tolist()

    assert spans(0) == [[entity.start, entity.end] for entity in Tagger.load(name).tag(TEXTS[0])]
    assert spans(20) != spans(0)


def test_tagger_gives_the_same_with_either_form(forms):
    def results(model):
        tagger = Tagger.load(model)
        chosen = tagger.with_recall(3).with_types(tagger.labels[2:])
        return tagger.tag(TEXTS[0]), list(chosen.tag_many(TEXTS)), tagger.spans([TEXTS[0].split()])

    assert results(forms[1]) == results(forms[0])


def test_export_writes_it_and_takes_it_back(tmp_path):
    source, required, plain = (
        ROOT / "tests/format2/stacked-int8.onnx",
        tmp_path / "a.onnx",
        tmp_path / "b.onnx",
    )
    run_command("export", source, "--output", required, "--required-inputs")
    assert export_model(required, plain).size == plain.stat().st_size
    counts = [len(onnxruntime.InferenceSession(path).get_inputs()) for path in (required, plain)]
    assert counts == [5, 1]
    assert Tagger.load(required).tag(TEXTS[0]) == Tagger.load(plain).tag(TEXTS[0])
