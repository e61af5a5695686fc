"""Averaged weights, and the pull toward a starting model."""

import numpy as np
import pytest

from kerasner.corpus.types import Sentence
from kerasner.text.tags import Span
from kerasner.training.loop import Loop
from kerasner.training.steps import Step
from kerasner.training.tagger.targets import targets_of
from kerasner.training.tagger.trainer import TaggerTrainer, initial_model
from kerasner.training.transfer.fine_tuning import Pretrained
from support import demo_features

SMALL = {"units": 4, "char_filters": 4}


def stepper(**options):
    """Give a step, the output kernel, and a function that takes that step on one batch."""
    config, prepared = demo_features(**SMALL)
    model = initial_model(config, prepared)

    def total_loss(inputs, targets):
        return model.decoder.total_loss(model(inputs, training=True), targets, inputs["lengths"])

    step = Step(model, total_loss, optimizer="adam", clip_norm=0, batch_size=8, **options)
    inputs, places = prepared.encoded_dev.batch(np.arange(8))
    targets = targets_of([example.sentence for example in prepared.dev], prepared.labels)[places]
    return step, model.decoder.heads[0].kernel, lambda: step(inputs, targets, 0.01)


def test_the_average_weighs_each_step_by_its_number_and_starts_afresh():
    step, kernel, take_step = stepper(averages=True)
    for count in (3, 2):
        kernels = [(take_step(), kernel.numpy())[1] for _ in range(count)]
        step.take_average()
        np.testing.assert_allclose(kernel, np.average(kernels, 0, np.arange(count) + 1), atol=1e-6)


def test_anchoring_bounds_how_far_a_kernel_moves():
    _, kernel, take_step = stepper(anchoring=50)
    start = kernel.numpy()
    for _ in range(20):
        take_step()
    # Adam moves a weight by about 0.01 in a step, and half of the distance is taken back each time.
    assert 0.005 < np.abs(kernel.numpy() - start).max() < 0.02


def test_an_epoch_is_kept_as_its_average_and_training_goes_on_from_its_last_step():
    ends, kept = [], []
    for averages in (False, True):
        trainer = TaggerTrainer(*demo_features(**SMALL, epochs=2, batch_size=64, average_weights=averages))
        loop = Loop(trainer)
        assert len(list(loop.run())) == 2
        ends.append(trainer.model.decoder.heads[0].kernel.numpy())
        loop.keep_best()
        kept.append(trainer.model.decoder.heads[0].kernel.numpy())
    np.testing.assert_allclose(*ends, atol=1e-6)
    assert np.abs(kept[0] - kept[1]).max() > 1e-4


def test_a_starting_model_is_trusted_for_the_types_that_it_knows_and_less_with_more_data():
    english, (person, drug) = (
        Pretrained.read("en"),
        (Sentence(["x"], [Span(0, 1, t)]) for t in ("person", "DRUG")),
    )
    sets = [person] * 100, [drug] * 100, [person, drug, drug, drug], [person] * 5000
    assert [english.trust(sentences) for sentences in sets] == pytest.approx([1, 0, 0.25, 0.1])
