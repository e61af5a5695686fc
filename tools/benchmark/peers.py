"""Installing the peers into the current environment, and preparing their models."""

import importlib.util
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from systems import BERT, crf_features

PACKAGES = {
    "spacy": "spacy",
    "pycrfsuite": "python-crfsuite",
    "torch": "torch",
    "transformers": "transformers",
}


def install_commit(work: Path, commit: str) -> Path:
    """Install the package as it was at a commit of this repository, and give the folder to import it from."""
    if not (target := work / f"commit-{commit}").exists():
        source = f"git+{Path(__file__).resolve().parents[2].as_uri()}@{commit}"
        subprocess.run(
            [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", target, source],
            check=True,
        )
    return target


def install(work: Path) -> None:
    if missing := [package for module, package in PACKAGES.items() if not importlib.util.find_spec(module)]:
        subprocess.run([sys.executable, "-m", "pip", "install", *missing], check=True)
    for model in ("en_core_web_sm", "en_core_web_lg"):
        if importlib.util.find_spec(model):
            continue
        if not shutil.which("micromamba"):
            subprocess.run([sys.executable, "-m", "spacy", "download", model], check=True)
            continue
        prefix = work.resolve() / model
        subprocess.run(
            [
                "micromamba",
                "create",
                "-y",
                "-p",
                prefix,
                "-c",
                "conda-forge",
                "--no-deps",
                f"spacy-model-{model}",
            ],
            check=True,
        )
        for folder in next(prefix.rglob(f"{model}-*.dist-info")).parent.glob(f"{model}*"):
            Path(sysconfig.get_path("purelib"), folder.name).symlink_to(folder)


def prepare(work: Path, train) -> None:
    if not (work / "conll.crfsuite").exists():
        import pycrfsuite

        trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 60}, verbose=False)
        for sentence in train:
            trainer.append(crf_features(sentence.tokens), sentence.tags)
        trainer.train(str(work / "conll.crfsuite"))
    prepare_bert(work)


def prepare_bert(work: Path) -> None:
    if not (work / "bert" / "int8.onnx").exists():
        import torch
        from onnxruntime.quantization import quantize_dynamic
        from transformers import AutoModelForTokenClassification, AutoTokenizer

        model = AutoModelForTokenClassification.from_pretrained(BERT, attn_implementation="eager").eval()
        AutoTokenizer.from_pretrained(BERT).save_pretrained(work / "bert")
        model.config.save_pretrained(work / "bert")
        example, axes = torch.ones((2, 8), dtype=torch.long), {0: "batch", 1: "steps"}
        torch.onnx.export(
            model, (example, example), work / "bert" / "float.onnx", input_names=["ids", "mask"],
            dynamic_axes={"ids": axes, "mask": axes}, dynamo=False,
        )  # fmt: skip
        # Eight-bit weights saturate on processors without VNNI, and BERT then finds nothing.
        quantize_dynamic(
            work / "bert" / "float.onnx", work / "bert" / "int8.onnx", per_channel=True, reduce_range=True
        )


def sizes(name: str, work: Path) -> tuple[float, float]:
    """Megabytes of the model, and of the packages that run it."""
    from kerasner.modelfile.model_file import ENGLISH, model_path

    kind, _, detail = name.partition(":")
    if kind == "kerasner":
        return _size(model_path(detail.partition("@")[0])), _installed("kerasner") + _size(ENGLISH)
    if kind == "spacy":
        return _size(Path(importlib.util.find_spec(detail).origin).parent), _installed("spacy")
    if kind.startswith("commit-"):
        english = work / kind / "kerasner" / "runtime" / "en.onnx"
        return _size(english if detail == "en" else model_path(detail)), float("nan")
    if kind == "crfsuite":
        return _size(work / "conll.crfsuite"), _installed("python-crfsuite")
    packages = ("onnxruntime", "tokenizers") if detail == "int8" else ("torch", "transformers")
    return _size(work / "bert" / f"{detail}.onnx"), _installed(*packages)


def _size(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def _installed(*names: str) -> float:
    from packaging.requirements import Requirement

    waiting, found = list(names), {}
    while waiting:
        package = metadata.distribution(waiting.pop())
        if package.name not in found:
            found[package.name] = sum(file.size or 0 for file in package.files if file.name != "en.onnx")
            needs = map(Requirement, package.requires or [])
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return sum(found.values()) / 1e6
