import numpy as np

from kerasner.network.context import pooling_keys
from kerasner.network.decoders.roles import role_order
from kerasner.text.tags import bioes_tags
from kerasner.training.calibration.context import fit_context, prior_context

TAGS = [bioes_tags("AB")[tag] for tag in role_order(2)]


def fitted(documents, right):
    """Each document has a sure A, and then the same word in doubt, whose tag is `right`."""
    keys = pooling_keys(np.full(400, 7), documents, np.arange(401))
    emissions = np.zeros((2, len(TAGS)), np.float32)
    emissions[0, TAGS.index("S-A")], emissions[1, [TAGS.index("S-A"), TAGS.index("S-B")]] = 15, 5
    tags = np.array([TAGS.index("S-A"), TAGS.index(right)] * 200, np.int32)
    return fit_context(np.tile(emissions, (200, 1)), keys, tags)


def test_the_dev_set_decides_how_far_other_uses_count():
    agreeing, differing = (fitted(np.arange(400) // 2, right).own[3, 3, 0] for right in ("S-A", "S-B"))
    assert differing < 0 < prior_context(2).own[3, 3, 0] < agreeing


def test_without_documents_the_weights_are_the_prior():
    for own, prior in zip(fitted(np.arange(400), "S-B"), prior_context(2), strict=True):
        np.testing.assert_allclose(own, prior)
