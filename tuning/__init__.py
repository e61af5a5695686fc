"""Hyperparameter search on KerasTuner."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kerasner.tuning.hypermodel import NERHyperModel
    from kerasner.tuning.swarm import ParticleSwarm, ParticleSwarmOracle

__all__ = ["NERHyperModel", "ParticleSwarm", "ParticleSwarmOracle"]


def __getattr__(name: str) -> Any:
    # A worker process must set up TensorFlow's threads before anything here imports Keras.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(
        importlib.import_module(f"{__name__}.{'hypermodel' if name == 'NERHyperModel' else 'swarm'}"), name
    )
