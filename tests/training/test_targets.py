from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf
from scipy.special import log_softmax, logsumexp

from kerasner.corpus.types import Sentence
from kerasner.layers import CRF
from kerasner.text.tags import Span, bioes_tags
from kerasner.training.batches import Example
from kerasner.training.loop import Loop
from kerasner.training.tagger.targets import targets_of
from kerasner.training.tagger.trainer import TaggerTrainer, initial_model
from support import demo_features, legal_paths

TAGS = bioes_tags(["X"])


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_of_every_kind_of_target_against_every_path(seed):
    rng, crf = np.random.default_rng(seed), CRF(tags=TAGS)
    crf.build((None, None, 5))
    crf.set_weights([rng.normal(size=weight.shape) for weight in crf.weights])
    emissions, lengths = tf.constant(rng.normal(0, 2, (5, 4, 5)), tf.float32), [2, 4, 3, 4, 1]
    targets = np.zeros((5, 4, 5), np.float32)
    targets[0] = np.eye(5)[[1, 3, 0, 0]]
    targets[1] = np.maximum(rng.random((4, 5)) < 0.5, np.eye(5)[[0, 1, 3, 4]])
    targets[2] = 1
    targets[3:] = rng.dirichlet(np.ones(5), (2, 4))
    targets[0, 2:] = 0.5  # Padding counts for nothing.
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(emissions)
        loss, expected = crf.total_loss(emissions, tf.constant(targets), lengths), 0.0
        for row, length in enumerate(lengths):
            paths = np.array(legal_paths(TAGS, length))
            hot = np.eye(5, dtype=np.float32)[paths]
            scores = tf.einsum("ptk,tk->p", hot, emissions[row, :length])
            scores += tf.einsum("pti,ptj,ij->p", hot[:, :-1], hot[:, 1:], crf.transitions.value)
            scores += tf.gather(crf.start.value, paths[:, 0]) + tf.gather(crf.end.value, paths[:, -1])
            log_p, weights = tf.nn.log_softmax(scores), targets[row, np.arange(length), paths].prod(1)
            expected -= tf.reduce_logsumexp(log_p[weights > 0] + np.log(weights[weights > 0]))
    assert float(loss) == pytest.approx(float(expected), abs=1e-3)
    for variable in (emissions, *crf.weights):
        found, wanted = (tf.convert_to_tensor(tape.gradient(x, variable)) for x in (loss, expected))
        np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_cross_entropy_takes_the_same_targets():
    config, prepared = demo_features(units=4, loss="cross-entropy", dropout=0.0, input_dropout=0.0)
    model = initial_model(config, prepared)
    inputs, _ = prepared.encoded_dev.batch(np.array([0]))
    emissions, lengths = model(inputs), inputs["lengths"]
    log_p = log_softmax(emissions.numpy(), 2)
    allowed = (np.random.default_rng(0).random(log_p.shape) < 0.5).astype(np.float32)
    assert float(model.decoder.total_loss(emissions, allowed, lengths)) == pytest.approx(
        -logsumexp(log_p, 2, allowed).sum(), abs=1e-3
    )


def test_targets_are_tag_numbers_until_a_tag_is_uncertain():
    plain = Sentence(list("abcd"), [Span(0, 3, "X"), Span(3, 4, "unknown")])
    assert targets_of([plain], ["X"]).tolist() == [1, 2, 3, 0]
    unsure = Sentence(list("abcd"), [], uncertain={0: {}, 1: {"O": 1, "S-X": 1}, 2: {"X": 0}})
    rows = [[1, 1, 1, 1, 1], [1, 0, 0, 0, 1], [1, 0, 0, 0, 0], [1, 0, 0, 0, 0]]
    np.testing.assert_allclose(
        targets_of([plain, unsure], ["X"]), [*np.eye(5)[[1, 2, 3, 0]], *rows], atol=1e-5
    )


def test_an_epoch_on_sets_of_one_tag_is_an_epoch_on_those_tags():
    config, prepared = demo_features(units=8, char_filters=4, epochs=1)
    plain = replace(prepared, train=[*prepared.train[:40], Example(Sentence(["Hi"], []), 99)])
    sets = replace(
        plain, train=[*plain.train[:40], Example(Sentence(["Hi"], [], uncertain={0: {"O": 1}}), 99)]
    )
    (first,), (second,) = (Loop(TaggerTrainer(config, data)).run() for data in (plain, sets))
    assert second.loss == pytest.approx(first.loss, rel=1e-4)
