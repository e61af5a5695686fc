import bz2
import gzip
import json
import lzma
import zipfile
from collections import Counter

import msgpack
import numpy as np
import pytest

from kerasner import KerasnerError
from kerasner.data.spacy_vectors import string_key
from kerasner.data.vectors import load_vectors
from kerasner.training.config import TaggerConfig
from kerasner.training.english_vectors import COMPONENTS
from kerasner.training.tables import load_table
from support import cases, cli

WORDS, MATRIX = ["ox", "hén", "7"], np.array([[1, 2], [3, -4.5], [0.25, 6]], np.float32)
GLOVE = "ox 1 2\nhén 3 -4.5\n7 0.25 6\n".encode()
BINARY = b"3 2\n" + b"".join(
    w.encode() + b" " + row.tobytes() + b"\n" for w, row in zip(WORDS, MATRIX, strict=True)
)


def check(path):
    words, matrix, _ = load_vectors(str(path))
    assert (words, matrix.tolist()) == (WORDS, MATRIX.tolist())


@pytest.mark.parametrize("case", cases("vectors"))
def test_reported_faults(case, write):
    if "error_names" in case:
        with pytest.raises(KerasnerError, match=case["error_names"]):
            load_vectors(str(write(case["file"])))
    else:
        words, matrix, _ = load_vectors(str(write(case["file"])))
        assert words == list(case["vectors"])
        np.testing.assert_allclose(matrix, list(case["vectors"].values()), rtol=1e-6)


@pytest.mark.parametrize("content", [GLOVE, b"3 2\r\n" + GLOVE.replace(b" ", b"\t"), BINARY])
@pytest.mark.parametrize(
    ("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)]
)
def test_text_and_binary_compressed_or_not(content, suffix, pack, write):
    check(write(pack(content), f"vectors{suffix}"))


def test_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("v.vec", GLOVE)
    check(tmp_path / "v.zip")


def test_senna_folder(write, tmp_path):
    write("ox\nhén\n7\n", "hash/words.lst")
    write("1 2\n3 -4.5\n0.25 6\n", "embeddings/embeddings.txt")
    check(tmp_path)


def test_spacy_folder(write, tmp_path):
    assert string_key("coffee") == 3197928453018144401  # the example in spaCy's documentation
    write(json.dumps(["unused", *WORDS]), "vocab/strings.json")
    write(msgpack.packb({string_key(word): row for row, word in enumerate(WORDS)}), "vocab/key2row")
    with (tmp_path / "vocab" / "vectors").open("wb") as file:
        np.save(file, MATRIX)
    check(tmp_path)


def test_fasttext_model(tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([WORDS], vector_size=4, min_count=1, bucket=50)
    save_facebook_model(model, str(tmp_path / "v.bin"))
    words, matrix, _ = load_vectors(str(tmp_path / "v.bin"))
    np.testing.assert_allclose(matrix, model.wv[words], rtol=1e-5)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (BINARY[:-5], "v", "cut short at vector 3"),
        (gzip.compress(GLOVE)[:-9], "v.gz", "cut short"),
        (b"4 2\n" + GLOVE, "v", "promises 4"),
        (GLOVE + b"elk 1 nan\n", "v", "line 4"),
        (GLOVE + b"elk 0.5 1 2\n", "v", "line 4"),
        (b"", "v", "no vectors"),
    ],
)
def test_damage_is_refused(content, name, message, write):
    with pytest.raises(KerasnerError, match=message):
        load_vectors(str(write(content, name)))


def test_a_table_keeps_training_words_and_the_commonest_others(write):
    path = write("".join(f"w{chr(97 + n)} {n} 1\n" for n in range(20)))
    config = TaggerConfig(vectors=[str(path)], vector_megabytes=5 * 15 / 1e6)
    table, _ = load_table(str(path), Counter({"Wt": 3, "twice": 2, "once": 1}), config)
    assert list(table.vocabulary.words()) == ["wt", "twice", "wa", "wb", "wc"]
    assert table.vocabulary.rows(["WA", "wá", "wz"]) == [3, 3, 0]
    assert table.coverage == 0.5


def test_skip_gram_on_own_text(write, tmp_path):
    cli("vectors", write("The ox saw a hen. " * 20), "--output", tmp_path / "own.vec", "--size", 8)
    words, matrix, _ = load_vectors(str(tmp_path / "own.vec"))
    assert (sorted(words), matrix.shape) == ([".", "a", "hen", "ox", "saw", "the"], (6, 8))


def test_the_packaged_vectors_bring_nothing_that_was_fitted_to_conll():
    config = TaggerConfig(vectors=["en"], vector_size=300, vector_megabytes=1.3)
    table, source = load_table("en", Counter(["Paris", "zzzq"]), config)
    paris, london, walked = table.matrix[table.vocabulary.rows(["Paris", "London", "walked"])]
    assert np.linalg.norm(paris - london) < np.linalg.norm(paris - walked)
    assert table.matrix.shape[1] == COMPONENTS
    assert table.coverage == 0.5
    assert "CoNLL" not in source.terms


def test_the_packaged_vectors_leave_most_of_the_room_to_another_table():
    def words(**settings):
        return len(load_table("en", Counter(["Paris"]), TaggerConfig(**settings))[0].matrix) - 1

    alone = words(vectors=["en"], vector_megabytes=1)
    assert words(vectors=["glove", "en"], vector_megabytes=5) == alone
    assert words(vectors=["glove", "en"], vector_megabytes=2, en_share=1) == alone
