"""Training the detector of unseen entities, then exporting, scoring and reporting on it."""

from pathlib import Path
from typing import Any

from kerasner.config.settings import DetectorConfig
from kerasner.corpus.types import sentences_of
from kerasner.errors import KerasnerError
from kerasner.evaluation.detector import detection_report, score_detector
from kerasner.files import replacing, write_text
from kerasner.jobs.arguments import StrPath
from kerasner.jobs.folder import PARITY_SENTENCES, finish, reportable_history, run_once, train_in
from kerasner.jobs.run import DetectorRun, read_run
from kerasner.jobs.setup import called_from_python
from kerasner.modelfile.model_file import ModelFile
from kerasner.runtime.detector import Detector
from kerasner.training.data import TrainingData
from kerasner.training.detector.data import load_detector_data
from kerasner.training.features import features_fingerprint
from kerasner.training.startup import start_tensorflow


def train_detector(
    data: Any = None,
    *,
    output: StrPath | None = None,
    preset: str | None = None,
    config: StrPath | None = None,
    resume: bool = False,
    **settings: Any,
) -> DetectorRun:
    """Train a detector of unseen entities, export it to ONNX, and score it.

    The detector learns the ordinary words of its training data, and flags as new names the words that it cannot
    recognise.

    Args:
        data: Labelled data, in any form that `read` takes. To learn from plain text, give the setting `text` instead.
        output: The folder to write the run to. If None, a new folder is made under `runs`.
        preset: The name of a preset of settings.
        config: A TOML file of settings, which overrides the preset.
        resume: Whether to continue an interrupted run.
        **settings: Any of the detector's settings. These override `config`.

    Returns:
        The finished run, with its detector and its scores.
    """
    with called_from_python(
        DetectorConfig,
        data,
        settings,
        output=output,
        resume=resume,
        preset=preset,
        config=config,
        suffix="-unseen",
    ) as (built, folder):
        return run_detector_training(built, folder, resume=resume)


def run_detector_training(config: DetectorConfig, folder: Path, *, resume: bool = False) -> DetectorRun:
    """Train the detector that a config describes.

    Args:
        config: The run's settings, which name its data.
        folder: The folder to write the run to.
        resume: Whether to continue the run in that folder. A finished run is only checked and opened.

    Returns:
        The finished run.
    """
    run_once(_run, load_detector_data, config, folder, resume=resume)
    if not isinstance(run := read_run(folder), DetectorRun):
        raise KerasnerError(f"{folder} holds a tagger, and this needs a detector")
    return run


def _run(config: DetectorConfig, data: TrainingData, folder: Path) -> None:
    _, dev, test = map(sentences_of, data.splits)
    start_tensorflow(config.threads)
    from kerasner.export.convert import convert_detector
    from kerasner.training.detector.trainer import DetectorTrainer

    trainer = DetectorTrainer(config, data)
    features = features_fingerprint(trainer.featuriser)
    loop = train_in(folder, config, trainer, data=data, features=features)
    checked = [sentence.tokens for sentence in dev[: PARITY_SENTENCES // 4]]
    model, parts = convert_detector(
        trainer.model, trainer.featuriser, trainer.sources, checked,
        classes=trainer.vocabulary, threshold=config.threshold, types=config.types,
    )  # fmt: skip
    with replacing(folder / "model.keras") as scratch:
        model.save(scratch)
    file = ModelFile.of(parts)
    file.write(folder / "model.onnx")
    scores = {name: score_detector(Detector(file), p) for name, p in {"dev": dev, "test": test}.items() if p}
    title = f"{folder.resolve().name}: dev set"
    write_text(
        folder / "report.html",
        detection_report(title, scores["dev"], trainer.sources, reportable_history(loop, data)),
    )
    made = {"parameters": trainer.model.count_params(), "sources": [s._asdict() for s in trainer.sources]}
    finish(folder, loop, data, {name: part.to_json() for name, part in scores.items()} | made)
