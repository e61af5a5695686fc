import pytest

from kerasner import KerasnerError
from kerasner.corpus.types import sentences_of
from kerasner.data import datasets


def test_ontonotes_from_a_folder(write, tmp_path):
    def document(name):
        rows = [("Port", "(GPE*"), ("Vell", "*)"), ("/.", "*")]
        lines = "".join(
            f"{name} 0 {n} {word} NNP (TOP* - - - - {tag} -\n" for n, (word, tag) in enumerate(rows)
        )
        return f"#begin document ({name}); part 000\n{lines}\n#end document\n"

    for part in ("train", "development", "test"):
        for name in ("nw/wsj/00/wsj_0001", "pt/nt/40/nt_4001"):
            write(document(name), f"v4/data/{part}/data/english/annotations/{name}.v4_gold_conll")
    for (sentence,) in map(sentences_of, datasets.load_dataset("ontonotes", str(tmp_path))):
        assert (sentence.tokens, sentence.tags, sentence.genre) == (
            ["Port", "Vell", "."],
            ["B-GPE", "I-GPE", "O"],
            "nw",
        )
    with pytest.raises(KerasnerError, match="--data-dir"):
        datasets.load_dataset("ontonotes")
