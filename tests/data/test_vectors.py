import bz2
import gzip
import json
import lzma
import zipfile
from collections import Counter
from itertools import product

import msgpack
import numpy as np
import pytest

from kerasner import KerasnerError
from kerasner.arrays.hashing import keys_of
from kerasner.config.settings import TaggerConfig
from kerasner.data.spacy_vectors import string_key
from kerasner.data.vectors import check_vectors, load_vectors
from kerasner.features.vocabulary import Vocabulary
from kerasner.text.words import Words
from kerasner.training.tagger.tables import arrange, load_table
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


def test_words_that_are_spacy_s_symbols_are_kept_and_those_with_line_ends_dropped(tmp_path):
    vocab = pytest.importorskip("spacy").blank("en").vocab
    for word, row in {"ox": 1, "\n": 2, "number": 3, "a\r\nb": 4, "hen": 5}.items():
        vocab.set_vector(word, np.full(2, row, np.float32))
    vocab.to_disk(tmp_path / "vocab")
    words, matrix, _ = load_vectors(str(tmp_path))
    assert dict(zip(words, matrix[:, 0].tolist(), strict=True)) == {"ox": 1, "number": 3, "hen": 5}


def test_a_line_end_in_a_word_of_a_binary_table_shifts_no_row(write):
    check(write(BINARY.replace(b"3 2", b"4 2").replace("hén".encode(), b"a\nb 12345678\n" + "hén".encode())))


@pytest.mark.parametrize(("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".xz", lzma.compress)])
def test_fasttext_model(suffix, pack, write, tmp_path):
    from gensim.models.fasttext import FastText, save_facebook_model

    model = FastText([WORDS], vector_size=4, min_count=1, bucket=50)
    save_facebook_model(model, str(tmp_path / "model"))
    data = (tmp_path / "model").read_bytes()
    words, matrix, _ = load_vectors(str(write(pack(data), f"v.bin{suffix}")))
    assert sorted(words) == sorted(WORDS)
    np.testing.assert_allclose(matrix, model.wv[words], rtol=1e-5)
    for size in (20, 100, 400):
        with pytest.raises(KerasnerError, match="cut short"):
            load_vectors(str(write(pack(data[:size]), f"cut.bin{suffix}")))


def test_a_missing_table_is_noticed_without_reading_any(write):
    for name in ("en", "none", "glove", str(write("not read"))):
        check_vectors(name)
    with pytest.raises(KerasnerError, match=r"no vectors named 'xx_core_web_lg'.*spacy download"):
        check_vectors("xx_core_web_lg")
    with pytest.raises(KerasnerError, match=r"no hash is known.*words\.lst, embeddings\.txt"):
        check_vectors("senna")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (BINARY[:-5], "v", "cut short at vector 3"),
        (gzip.compress(GLOVE, mtime=0)[:-9], "v.gz", "cut short"),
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
    config = TaggerConfig(vectors=[str(path)], vector_megabytes=5 * 15 / 1e6, update_vectors=True)
    table, _ = load_table(str(path), Counter({"Wt": 3, "twice": 2, "once": 1}), config)
    assert table.vocabulary.keys.tolist() == keys_of(["wt", "twice", "wa", "wb", "wc"]).tolist()
    assert table.vocabulary.find(Words.of(["WA", "wá", "wz"])).tolist() == [3, 3, 0]
    assert table.coverage == 0.5


def test_skip_gram_on_own_text(write, tmp_path):
    cli("vectors", write("The ox saw a hen. " * 20), "--output", tmp_path / "own.vec", "--size", 8)
    words, matrix, _ = load_vectors(str(tmp_path / "own.vec"))
    assert (sorted(words), matrix.shape) == ([".", "a", "hen", "ox", "saw", "the"], (6, 8))


def test_the_packaged_vectors_put_words_of_a_kind_together():
    config = TaggerConfig(vectors=["en"], vector_size=300, vector_megabytes=1.3)
    table, _ = load_table("en", Counter(["Paris", "zzzq"]), config)
    kinds = [
        "Paris London Berlin",
        "walked jumped ran",
        "Monday Friday Sunday",
        "red green blue",
        "John Peter David",
    ]
    unit = table.matrix[table.vocabulary.find(Words.of(" ".join(kinds).split()))]
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    nearest = (unit @ unit.T - np.eye(len(unit))).argmax(axis=1)
    assert (nearest // 3).tolist() == [at // 3 for at in range(len(unit))]
    assert table.coverage == 0.5


def test_the_commonest_training_words_outlast_the_others():
    words = ["".join(letters) for letters in product("abcdefghijklmnopqrst", repeat=3)]
    counts = Counter(dict.fromkeys(words[:7000], 2) | dict.fromkeys(words[7000:], 1) | {words[-1]: 9})
    table = arrange(
        Vocabulary.of_words(words, cased=False), np.ones((8000, 2), "f4"), counts, 8000, learnt=False
    )
    rows = table.vocabulary.find(Words.of([words[-1], words[-2], words[7000]]))
    assert table.vocabulary.tiers[rows - 1].tolist() == [1, 4, 4]


def test_the_packaged_vectors_share_the_room_with_another_table():
    def words(**settings):
        return len(load_table("en", Counter(["Paris"]), TaggerConfig(**settings))[0].matrix) - 1

    alone = words(vectors=["en"], vector_megabytes=1)
    assert words(vectors=["glove", "en"], vector_megabytes=5, en_share=0.25) == alone
    assert words(vectors=["glove", "en"], vector_megabytes=2) == alone
