import bz2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasner import KerasnerError
from kerasner.lexicon.compiling import compile_lexicon
from kerasner.lexicon.lists import load_lexicon, read_names
from kerasner.text.flat import Text
from kerasner.text.tokens import Tokenizer
from support import SHARED_DATA, cli, needs_corpora

WORDS = st.lists(st.sampled_from("abcAd"), min_size=1, max_size=5)


def brute_force(entries, category, sentence, matching):
    """The paper's rules, word for word."""
    entries, words = [[w.lower() for w in entry] for entry in entries], [w.lower() for w in sentence]
    found = []
    for start in range(len(words)):
        for size in range(1, len(words) - start + 1):
            gram = words[start : start + size]
            for entry in entries:
                is_long = matching == "partial" and 2 * size >= len(entry) and (size > 1 or category == "PER")
                if gram == entry or (matching == "collobert" and gram == entry[:size]):
                    found.append((0, -size, start, 0, "S" if size == 1 else "B" + "I" * (size - 2) + "E"))
                elif is_long and gram == entry[:size]:
                    found.append((1, -size, start, 0, "B" + "I" * (size - 1)))
                elif is_long and gram == entry[-size:]:
                    found.append((1, -size, start, 1, "I" * (size - 1) + "E"))
    codes = ["O"] * len(words)
    for _, _, start, _, marks in sorted(found):
        if set(codes[start : start + len(marks)]) == {"O"}:
            codes[start : start + len(marks)] = marks
    return ["OBIES".index(code) for code in codes]


@settings(max_examples=300)
@given(
    st.fixed_dictionaries(
        {"PER": st.lists(WORDS, min_size=1, max_size=5), "LOC": st.lists(WORDS, max_size=5)}
    ),
    st.lists(st.lists(st.sampled_from("abcAd"), max_size=9), max_size=3),
    st.sampled_from(["exact", "partial", "collobert"]),
    st.sampled_from(["bioes", "yn"]),
)
def test_the_matcher_agrees_with_brute_force(entries, sentences, matching, encoding):
    found = compile_lexicon(entries, matching=matching, encoding=encoding).codes(Text.of_sentences(sentences))
    for column, (category, names) in enumerate(entries.items()):
        expected = [
            code for sentence in sentences for code in brute_force(names, category, sentence, matching)
        ]
        is_yn = encoding == "yn" or matching == "collobert"
        assert found[:, column].tolist() == [min(code, 1) if is_yn else code for code in expected]


@pytest.mark.parametrize(
    "files",
    [
        {"x/loc.txt": "Port Vell\r\n\r\n", "x/PER.lst": "\ufeffUlo, Jr.\n", "x/README.md": "About"},
        {"x.csv": 'Port Vell,LOC\n"Ulo, Jr.",PER\n'},
        {"x.csv": "Our names;\n;\nType;Name\nloc;Port Vell\n;\nPer;Ulo, Jr.\n"},
    ],
)
def test_lists_as_people_keep_them(files, write, tmp_path):
    for name, content in files.items():
        write(content, name)
    path = next(tmp_path.iterdir())
    assert read_names(path) == {"LOC": ["Port Vell"], "PER": ["Ulo, Jr."]}
    lexicon, _ = load_lexicon(str(path), Tokenizer())
    codes = lexicon.codes(Text.of_sentences([["ULO", ",", "Jr.", "port", "vell"]]))
    assert codes.T.tolist() == [[0, 0, 0, 1, 3], [1, 2, 3, 0, 0]]


def test_a_name_without_a_category_is_refused(write):
    with pytest.raises(KerasnerError, match="line 3"):
        read_names(write("name,category\nUlo,PER\nKest\n", "x.csv"))


@needs_corpora
def test_building_from_dbpedia_dumps(write, tmp_path):
    things = {
        "Ulo": ("SoccerPlayer", r"Ulo K\u00E9st (footballer)"),
        "Ulo__1": ("SoccerPlayer", "A helper node"),
        "Vell": ("Village", "Port Vell, Zorvia"),
        "Acme": ("Airline", r"\"Acme\" Inc."),
        "Film": ("Film", "Why?"),
        "Ox": ("Mammal", "Ox"),
    }
    w3, resource = "http://www.w3.org", "http://dbpedia.org/resource"
    types = "# started\n" + "".join(
        f"<{resource}/{name}> <{w3}/1999/02/22-rdf-syntax-ns#type> <http://dbpedia.org/ontology/{kind}> .\n"
        for name, (kind, _) in things.items()
    )
    labels = "".join(
        f'<{resource}/{n}> <{w3}/2000/01/rdf-schema#label> "{x}"@en .\n' for n, (_, x) in things.items()
    )
    cli(
        "lexicon", "build", "--ontology", SHARED_DATA / "dbpedia" / "dbpedia.owl", "--output", tmp_path / "out",
        "--types", write(bz2.compress(types.encode()), "t.ttl.bz2"), "--labels", write(labels, "l.ttl"),
    )  # fmt: skip
    expected = {"LOC": ["Port Vell, Zorvia"], "MISC": ["Why"], "ORG": ['"Acme" Inc'], "PER": ["Ulo Kést"]}
    assert read_names(tmp_path / "out") == expected


def test_coverage_counts_whole_entities(write, tmp_path):
    from matplotlib.image import imread

    data = write("Port B-LOC\nVell I-LOC\nand O\nPort B-LOC\nUlo I-LOC\n")
    names = write("name,category\nPort Vell,$x^\nPort,$x^\n", "x.csv")
    out = cli("lexicon", "coverage", data, "--lexicon", names, "--output", tmp_path / "map.png").stdout
    assert out.splitlines()[2].split() == ["LOC", "50.0"]
    assert np.ptp(imread(tmp_path / "map.png")) > 0


def test_a_text_file_with_a_tab_in_every_line_is_a_table(write):
    drugs = ["aspirin", "folic acid", "codeine", "morphine", "insulin"]
    assert read_names(write("".join(f"Drug\t{name}\r\n" for name in drugs) + "\n")) == {"DRUG": drugs}
    assert read_names(write("aspirin\nfolic\tacid\n", "drug.txt")) == {"DRUG": ["aspirin", "folic\tacid"]}
