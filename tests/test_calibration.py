import numpy as np
import pytest

from kerasner.models.architecture import Architecture
from kerasner.models.tagger import TaggerModel
from kerasner.training.calibration import add_entity_bonus


@pytest.mark.parametrize(("peak", "expected"), [(2.0, 2.0), (0.1, 0.0), (-1.0, 0.0), (9.0, 3.0)])
def test_the_entity_bonus_finds_the_peak_past_a_dip(peak, expected):
    shape = Architecture(units=2, char_filters=2).model_dump()
    model = TaggerModel(architecture=shape, labels=["X"], character_types=[0, 1], tables=[])

    def dev_f1():
        bonus = float(model.crf.start[1])
        return 0.5 - 0.01 * (bonus - peak) ** 2 - 0.022 * (peak > 1 and 0.5 < bonus < 0.7)

    add_entity_bonus(model, dev_f1)
    assert model.crf.start.numpy() == pytest.approx(expected * np.array([0, 1, 0, 0, 1]), abs=0.3)
    assert (model.crf.transitions.numpy() == model.crf.start.numpy()).all()
