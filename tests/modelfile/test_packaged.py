import pytest

from kerasner.modelfile.model_file import ENGLISH, ModelFile


@pytest.mark.parametrize("path", sorted(ENGLISH.parent.glob("*.onnx")), ids=lambda path: path.stem)
def test_a_packaged_model_has_the_graph_that_export_writes(path):
    packaged = ModelFile.read(path)
    is_current = ModelFile.of(packaged.spec()).graph == packaged.graph
    assert is_current, f"run: kerasner export {path.stem} --output new.onnx && mv new.onnx {path}"
