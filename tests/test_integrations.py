import json
import re
import runpy
import shutil
import subprocess
import sys

import pytest

from kerasner.runtime.model_file import ENGLISH
from support import ROOT

REFERENCE = ROOT / "docs" / "reference-cases.json"
WEB = ROOT / "tests" / "web"


def test_the_reference_cases_are_current():
    assert runpy.run_path(ROOT / "tools" / "reference_cases.py")["reference_cases"]() == json.loads(
        REFERENCE.read_text()
    )


@pytest.mark.skipif(
    not (WEB / "node_modules").is_dir(), reason="needs Node.js and `npm install` in tests/web"
)
def test_webassembly_gives_the_same_tags():
    found = json.loads(subprocess.check_output(["node", WEB / "tag.mjs", ENGLISH, REFERENCE]))
    assert found == [case["tags"] for case in json.loads(REFERENCE.read_text())]


def test_the_spacy_component_fills_ents_and_keeps_those_before_it():
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "CITY", "pattern": "York"}])
    nlp.add_pipe("kerasner")
    docs = [nlp("Ada flew to Germany."), *nlp.pipe(["", "Ada flew to New York."])]
    found = [[(e.text, e.label_) for e in doc.ents] for doc in docs]
    assert found == [[("Ada", "PER"), ("Germany", "LOC")], [], [("Ada", "PER"), ("York", "CITY")]]


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")
def test_the_spark_recipe(monkeypatch, tmp_path):
    sql = pytest.importorskip("pyspark.sql")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.chdir(tmp_path)
    recipe = {}
    exec(
        re.search(r"## Spark.*?```python\n(.*?)```", (ROOT / "docs" / "deploying.md").read_text(), re.DOTALL)[
            1
        ],
        recipe,
    )
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
    }
    with sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
        frame = spark.createDataFrame(
            [(1, "Ada flew to Germany."), (2, None), (3, "It rained.")], "id int, text string"
        )
        rows = recipe["with_entities"](frame, "text").collect()
    assert {row.id: [e.text for e in row.entities] for row in rows} == {1: ["Ada", "Germany"], 2: [], 3: []}
