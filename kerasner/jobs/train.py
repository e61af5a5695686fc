"""Training a tagger, then exporting, scoring and reporting on it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerasner.config.kept_english import drop_english, keep_english
from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.corpus.splits import Splits
from kerasner.corpus.types import Document, labels_of, sentences_of
from kerasner.corpus.writing import as_spans_jsonl
from kerasner.evaluation.predictions import Passage, labelled_names, marked_documents, predict
from kerasner.evaluation.report import report
from kerasner.evaluation.scores import Evaluation, reportable_scores, score
from kerasner.files import replacing, write_text
from kerasner.jobs.arguments import StrPath
from kerasner.jobs.folder import PARITY_SENTENCES, finish, reportable_history, run_once, train_in
from kerasner.jobs.run import AGREEMENT, Run
from kerasner.jobs.setup import called_from_python
from kerasner.runtime.tagger import Tagger
from kerasner.training.calibration.noise import LARGE_ENTITY_COUNT
from kerasner.training.data import TrainingData
from kerasner.training.loop import Loop
from kerasner.training.startup import start_tensorflow
from kerasner.training.tagger.data import load_data
from kerasner.training.tagger.prepared import prepare
from kerasner.training.teachers.contest import Contest
from kerasner.training.teachers.labelling import DistillationData

if TYPE_CHECKING:
    from kerasner.training.tagger.trainer import TaggerTrainer

_GUARDING_DOCUMENTS = 1000


def train(
    data: Any = None,
    dev: Any = None,
    test: Any = None,
    *,
    output: StrPath | None = None,
    preset: str | None = None,
    config: StrPath | None = None,
    resume: bool = False,
    **settings: Any,
) -> Run:
    """Train a tagger, export it to ONNX, and score it.

    Args:
        data: The labelled training data, in any form that `read` takes. It may be None if a setting such as `dataset`
            names the data, or when resuming.
        dev: The data that chooses the best epoch. If None, a part of `data` is held out.
        test: Data that is only scored, at the end.
        output: The folder to write the run to. If None, a new folder is made under `runs`.
        preset: The name of a preset of settings.
        config: A TOML file of settings, which overrides the preset.
        resume: Whether to continue an interrupted run. A finished run is only checked and opened.
        **settings: Any setting, such as `epochs=10`, `init="en"` or `partial="types"`. These override `config`.

    Returns:
        The finished run, with its tagger and its scores.

    Raises:
        KerasnerError: If the data or a setting is invalid, if the folder is in use, or if the data or the settings of
            a resumed run have changed.
    """
    settings |= {"dev": dev, "test": test}
    with called_from_python(
        TaggerConfig,
        data,
        settings,
        output=output,
        resume=resume,
        preset=preset,
        config=config,
        may_fine_tune=True,
    ) as (built, folder):
        return run_training(built, folder, resume=resume)


def distill(teacher: StrPath, text: StrPath | Sequence[StrPath], data: Any = None, **options: Any) -> Run:
    """Train a tagger on plain text that a larger model labels (knowledge distillation).

    Args:
        teacher: The name or folder of a Hugging Face encoder, which is fine-tuned on `data`, of a Hugging Face token
            classifier, or of a spaCy pipeline. With `teacher_url` and `types`, it is the name of a chat model.
        text: One or more files or folders of unlabelled text.
        data: Labelled data to train on as well, in any form that `read` takes.
        **options: The other arguments of `train`, such as `teacher_url` for a server that speaks OpenAI's chat
            protocol, `types` for the TOML file that describes the types, and `budget` for the most texts to label.

    Returns:
        The finished run. With `data`, its `contest` says whether the student beat a model of the labels alone.

    Raises:
        KerasnerError: As for `train`, or if the teacher cannot be used.
    """
    return train(data, teacher=teacher, text=text, **options)


def run_training(config: TaggerConfig, folder: Path, *, resume: bool = False) -> Run:
    """Train the tagger that a config describes.

    Args:
        config: The run's settings, which name its data.
        folder: The folder to write the run to.
        resume: Whether to continue the run in that folder. A finished run is only checked and opened.

    Returns:
        The finished run.
    """
    run_once(_run, load_data, config, folder, resume=resume)
    run = Run.load(folder)
    if not run.converged:
        detail = "" if math.isnan(run.train_f1) else f"; F1 on the training data is {100 * run.train_f1:.1f}"
        say(f"warning: training did not converge{detail}")
    return run


def _run(config: TaggerConfig, data: TrainingData, folder: Path) -> None:
    if config.names and not config.train and not config.dev:
        say(
            "the dev set is labelled by the list of names, so it measures only the recall of listed names; "
            "give --dev or --test a fully labelled file to measure precision and F1"
        )
    sizes = {name: len(sentences_of(part)) for name, part in data.splits._asdict().items()}
    say(", ".join(f"{size:,} {name}" for name, size in sizes.items() if size) + " sentences")
    start_tensorflow(config.threads)
    from kerasner.export.compress import compress
    from kerasner.export.convert import convert_tagger

    trainer, loop, contest = _trained(config, data, folder)
    prepared = trainer.data
    checked = [example.sentence for example in (prepared.dev or prepared.train)[:PARITY_SENTENCES]]
    checked += sentences_of(data.splits.test)[:PARITY_SENTENCES]
    centroids = [table.centroids for table in prepared.tables]
    model, parts = convert_tagger(
        trainer.finished_model(),
        prepared.featuriser,
        prepared.sources,
        [s.tokens for s in checked],
        centroids,
    )
    with replacing(folder / "model.keras") as scratch:
        model.save(scratch)
    gold = _guarding_compression(data)
    words = [
        token
        for sentence in sentences_of(gold + data.splits.train[:PARITY_SENTENCES])
        for token in sentence.tokens
    ]
    predictions: dict[bytes, list[Passage]] = {}

    def predict_once(tagger: Tagger) -> list[Passage]:
        """Tag the sentences that guard compression. The final graph's answers are used again for the scores."""
        if tagger.model.graph not in predictions:
            predictions[tagger.model.graph] = predict(tagger, gold)
        return predictions[tagger.model.graph]

    file, before, after = compress(
        parts, lambda tagger: score(predict_once(tagger)).f1, words, tables=config.compress_vectors
    )
    file.write(folder / "model.onnx")
    write_text(folder / "dev.jsonl", "".join(as_spans_jsonl(data.splits.dev)))
    tagger = Tagger(file)
    scores = _scores(config, tagger, data.splits, predict_once(tagger) if gold is data.splits.dev else None)
    # Mistakes are there to be studied, so they come from the dev set where there is one.
    shown = next(name for name in ("dev", "test", "train") if name in scores)
    title = f"{folder.resolve().name}: {AGREEMENT if data.teacher_labelled_dev else f'{shown} set'}"
    history, notes = reportable_history(loop, data), [contest.describe()] if contest else []
    page = report(title, scores[shown], sources=prepared.sources, history=history, notes=notes)
    write_text(folder / "report.html", page)
    on_train = scores.pop("train")
    metrics = {name: part.to_json() for name, part in scores.items()} | {
        "train_f1": on_train.f1,
        "converged": score(on_train.passages).f1 > config.converged_f1,
        "epochs": trainer.epochs,
        "batch_size": trainer.config.batch_size,
        "parity_sentences": len(checked),
        "quantized": file.description.quantized,
        "lost_to_compression": (before - after) / 100 if scores.get("dev", on_train).has_precision else None,
        "init": config.init,
        "sources": [source._asdict() for source in prepared.sources],
    }
    if config.teacher:
        metrics |= {
            "teacher_labelled_dev": data.teacher_labelled_dev,
            "contest": contest and contest._asdict(),
        }
    finish(folder, loop, data, metrics)
    drop_english(config, folder)


def _trained(
    config: TaggerConfig, data: TrainingData, folder: Path
) -> tuple["TaggerTrainer", Loop, Contest | None]:
    """Run the epochs. A student is then compared with the labels alone, and the one that is kept is given."""
    from kerasner.training.tagger.trainer import TaggerTrainer

    trainer = TaggerTrainer(config, prepared := prepare(config, data))
    keep_english(config, folder)
    loop = train_in(folder, trainer.config, trainer, data=data, features=prepared.fingerprint())
    alone = data.labels_alone if isinstance(data, DistillationData) else None
    if not (alone and config.keep_better and prepared.dev):
        return trainer, loop, None
    contest = alone.against(loop)
    return (trainer, loop, contest) if contest.kept == "student" else (*alone.trained, contest)


def _guarding_compression(data: TrainingData) -> list[Document]:
    """Give the documents on which compression must not lose F1.

    On a small dev set, one entity that changes by chance would be enough to forbid it. Such a set is therefore joined
    by training documents.
    """
    if labels_of(sentences_of(data.splits.dev)).total() >= LARGE_ENTITY_COUNT:
        return data.splits.dev
    return data.splits.dev + (data.teacher_labelled + data.splits.train)[-_GUARDING_DOCUMENTS:]


def _scores(
    config: TaggerConfig, tagger: Tagger, splits: Splits, on_dev: list[Passage] | None
) -> dict[str, Evaluation]:
    """Score the dev and test sets, and under "train" the last training sentences, which show convergence."""
    trained, dev, test = splits.with_dev_in_train() if config.train_on_dev else splits
    last = [Document([sentence]) for sentence in sentences_of(trained)[-config.converged_on :]]
    names, parts = list(labelled_names(trained)), {"dev": dev, "test": test}
    passages = {"dev": on_dev or predict(tagger, dev), "test": predict(tagger, test)}
    scores = {name: reportable_scores(passages[name], names) for name, part in parts.items() if part}
    scores = {name: replace(scores[name], documents=marked_documents(parts[name])) for name in scores}
    return scores | {"train": reportable_scores(predict(tagger, last))}
