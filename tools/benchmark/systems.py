"""The systems compared. Each is loaded by name, and turns a list of texts into (start, end, label, ...) lists.

As a script it measures one of them in a fresh process: systems.py NAME WORK_FOLDER TEXTS.json one|many
"""

import json
import sys
import time
from pathlib import Path

BERT = "dslim/bert-base-NER"


def load(name: str, work: Path):
    kind, _, detail = name.partition(":")
    if kind.startswith("commit-"):
        sys.path.insert(0, str(work / kind))
        kind = "kerasner"
    return {"kerasner": _kerasner, "spacy": _spacy, "crfsuite": _crfsuite, "bert": _bert}[kind](detail, work)


def _kerasner(model, work):
    from kerasner import Tagger

    model, _, threads = model.partition("@")
    tagger = Tagger.load(model, int(threads or 1))
    return lambda texts: [tagger.tag(texts[0])] if len(texts) == 1 else list(tagger.tag_many(texts))


def _spacy(model, work):
    # spaCy imports these if it finds them. Its own users would not have them, so neither does it here.
    sys.modules["torch"] = sys.modules["transformers"] = None
    import spacy

    nlp = spacy.load(
        model, exclude=["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    )

    def tag(texts):
        docs = [nlp(texts[0])] if len(texts) == 1 else nlp.pipe(texts, batch_size=8)
        return [[(e.start_char, e.end_char, e.label_) for e in doc.ents] for doc in docs]

    return tag


def crf_features(words):
    own = [["w=" + w.lower(), f"case={w.istitle()}{w.isupper()}{w.isdigit()}"] for w in words]
    padded = [["edge"], *own, ["edge"]]
    return [
        [
            *own[i],
            "s3=" + w[-3:],
            "s2=" + w[-2:],
            *("-" + f for f in padded[i]),
            *("+" + f for f in padded[i + 2]),
        ]
        for i, w in enumerate(words)
    ]


def _crfsuite(_, work):
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open(str(work / "conll.crfsuite"))
    return _from_sentences(lambda sentences: [tagger.tag(crf_features(words)) for words in sentences])


def _bert(variant, work):
    import numpy as np
    from tokenizers import Tokenizer

    splitter = Tokenizer.from_file(str(work / "bert" / "tokenizer.json"))
    splitter.enable_padding()
    splitter.enable_truncation(512)
    names = json.loads((work / "bert" / "config.json").read_text())["id2label"]
    if variant == "int8":
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(work / "bert" / "int8.onnx", options)

        def logits(ids, mask):
            return session.run(None, {"ids": ids, "mask": mask})[0]
    else:
        import torch
        from transformers import AutoModelForTokenClassification

        torch.set_num_threads(1)
        model = AutoModelForTokenClassification.from_pretrained(BERT).eval()

        def logits(ids, mask):
            with torch.inference_mode():
                return model(torch.from_numpy(ids), torch.from_numpy(mask)).logits.numpy()

    def tag(sentences):
        results = [["O"] * len(words) for words in sentences]
        order = sorted(range(len(sentences)), key=lambda at: sum(map(len, sentences[at])))
        for first in range(0, len(order), 8):
            batch = order[first : first + 8]
            pieces = splitter.encode_batch([sentences[at] for at in batch], is_pretokenized=True)
            best = logits(
                np.array([p.ids for p in pieces]), np.array([p.attention_mask for p in pieces])
            ).argmax(-1)
            for at, own, row in zip(batch, pieces, best, strict=True):
                for word, number in reversed(list(zip(own.word_ids, row, strict=True))):
                    if word is not None:
                        results[at][word] = names[str(number)]
        return results

    return _from_sentences(tag)


def _from_sentences(tag_sentences):
    """Peers without a tokeniser of their own get ours."""
    from kerasner.text.tags import from_iob2
    from kerasner.text.tokens import Tokenizer

    tokenizer = Tokenizer()

    def tag(texts):
        split = tokenizer.split(texts)
        found = iter(tag_sentences([words for tokens in split for words in tokens.by_sentence()]))
        return [
            [
                (int(tokens.starts[first + start]), int(tokens.ends[first + end - 1]), label)
                for first in tokens.sentences[:-1]
                for start, end, label in from_iob2(next(found))
            ]
            for tokens in split
        ]

    return tag


def main() -> None:
    name, work, file, mode = sys.argv[1:]
    tag = load(name, Path(work))
    tag(["Ada flew to New York."])
    print(flush=True)
    texts, seconds, found = json.loads(Path(file).read_text()), [], []
    for batch in [texts] if mode == "many" else ([text] for text in texts):
        started = time.perf_counter()
        found += tag(batch)
        seconds.append(time.perf_counter() - started)
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    print(json.dumps({"seconds": seconds, "found": found, "peak": peak}))


if __name__ == "__main__":
    main()
