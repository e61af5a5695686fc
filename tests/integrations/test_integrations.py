import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from kerasner.modelfile.model_file import ENGLISH
from support import ROOT


@pytest.fixture
def spacy():
    return pytest.importorskip("spacy")


def test_the_spacy_component_fills_ents_and_keeps_those_before_it(spacy):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "CITY", "pattern": "York"}])
    nlp.add_pipe("kerasner")
    docs = [nlp("Ada flew to Germany."), *nlp.pipe(["", "Ada flew to New York."])]
    found = [[(e.text, e.label_) for e in doc.ents] for doc in docs]
    assert found == [[("Ada", "PER"), ("Germany", "LOC")], [], [("Ada", "PER"), ("York", "CITY")]]


def test_the_spacy_component_keeps_blocked_tokens_and_marks_the_rest_outside(spacy):
    nlp = spacy.blank("en")
    doc = nlp("Ada flew to Germany.")
    doc.set_ents([], blocked=[doc[:1]], default="unmodified")
    nlp.add_pipe("kerasner")(doc)
    assert [token.ent_iob_ + token.ent_type_ for token in doc] == ["B", "O", "O", "BLOC", "O"]


def test_a_saved_spacy_pipeline_needs_no_other_file(spacy, tmp_path):
    shutil.copy(ENGLISH, model := tmp_path / "mine.onnx")
    nlp = spacy.blank("en")
    nlp.add_pipe("kerasner", config={"model": str(model)})
    nlp.to_disk(tmp_path / "pipeline")
    model.unlink()
    from_bytes = type(nlp).from_config(nlp.config).from_bytes(nlp.to_bytes())
    for loaded in (spacy.load(tmp_path / "pipeline"), from_bytes):
        assert [e.text for e in loaded("Ada flew to Germany.").ents] == ["Ada", "Germany"]


def test_spacy_scores_the_component(spacy):
    nlp = spacy.blank("en")
    nlp.add_pipe("kerasner")
    gold = {"entities": [(12, 19, "LOC")]}
    scores = nlp.evaluate([spacy.training.Example.from_dict(nlp.make_doc("Ada flew to Germany."), gold)])
    assert (scores["ents_p"], scores["ents_r"], scores["ents_per_type"]["LOC"]["f"]) == (0.5, 1, 1)


SPARK_JOB = """
import json, sys
from pyspark.sql import SparkSession

builder = SparkSession.builder.config("spark.ui.enabled", "false")
for name in ("driver.host", "driver.bindAddress", "connect.grpc.binding.address"):
    builder = builder.config(f"spark.{name}", "127.0.0.1")
spark = getattr(builder, sys.argv[1])("local[1]").getOrCreate()
frame = spark.createDataFrame([(1, "🚀 Ada flew to Germany."), (2, None), (3, "It rained.")], "id int, text string")
rows = with_entities(frame, "text").collect()
print(json.dumps([type(frame).__module__, [[row.id, [e[:4] for e in row.entities]] for row in rows]]))
spark.stop()
"""


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")
@pytest.mark.parametrize("session", ["master", "remote"], ids=["classic", "connect"])
def test_the_spark_recipe(session, write, tmp_path):
    pytest.importorskip("pyspark")
    recipe = re.search(
        r"## Spark.*?```python\n(.*?)```", (ROOT / "docs" / "deploying.md").read_text(), re.DOTALL
    )
    done = subprocess.run(
        [sys.executable, write(recipe[1] + SPARK_JOB, "job.py"), session],
        env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    module, rows = json.loads(done.stdout.splitlines()[-1])
    assert ("connect" in module) == (session == "remote")
    assert sorted(rows) == [[1, [[2, 5, "PER", "Ada"], [14, 21, "LOC", "Germany"]]], [2, []], [3, []]]
