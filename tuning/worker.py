"""A worker process of a hyperparameter search, which asks the chief process for trials and runs them."""

import threading
import time
from collections.abc import Callable
from typing import Any

import grpc
import keras
import keras_tuner
from keras_tuner.src.distribute.oracle_client import OracleClient

from kerasner.config.settings import TaggerConfig
from kerasner.errors import KerasnerError
from kerasner.training.loop import Loop
from kerasner.training.tagger.prepared import PreparedData
from kerasner.training.tagger.trainer import TaggerTrainer, initial_model
from kerasner.tuning.costs import exported_costs
from kerasner.tuning.proposals import OBJECTIVE
from kerasner.tuning.space import with_values

_TRIALS_PER_PROCESS = 8
"""TensorFlow never frees all that a trial builds, so a process retires after this many."""
_HEARTBEAT_SECONDS = 3.0
"""During a trial, the worker tells the chief this often that it is still alive."""
_RETRY_SECONDS = 600.0


def work(base: TaggerConfig, prepared: PreparedData) -> bool:
    """Run trials until the search is over or this process has trained its quota of them.

    KerasTuner's environment variables give the chief's address.

    Args:
        base: The settings that each trial's hyperparameters are applied to.
        prepared: The data, which all trials share.

    Returns:
        True if the search is over, and False if a new process should take this one's place.

    Raises:
        KerasnerError: If the chief stops the search with an error message.
        ChiefGone: If the chief fails or stops answering.
    """
    client = OracleClient(keras_tuner.Oracle(OBJECTIVE))
    client.stub = _RetryingStub(client.stub)
    trained, is_last_round = 0, False
    # A process stays through the last round. Its replacement could start too late to hear that the search is over.
    while trained < _TRIALS_PER_PROCESS or is_last_round:
        trial = client.create_trial(client.tuner_id)
        values = trial.hyperparameters.values
        if trial.status == "STOPPED" and "search/message" in values:
            raise KerasnerError(values["search/message"])
        if trial.status == "STOPPED":
            return True
        if trial.status == "IDLE":
            time.sleep(0.5)
            continue
        is_last_round = values["search/is_last_round"]
        result = _attempt(client, trial, base, prepared)
        values.update({f"search/{name}": value for name, value in result.items()})
        client.end_trial(trial)
        keras.utils.clear_session()
        trained += result["status"] != "over limit"
    return False


def _attempt(client: Any, trial: Any, base: TaggerConfig, prepared: PreparedData) -> dict[str, Any]:
    """Run one trial while sending heartbeats, and give its result. An error in it gives the status "failed"."""
    started, ended = time.monotonic(), threading.Event()

    def send_heartbeats() -> None:
        while not ended.wait(_HEARTBEAT_SECONDS):
            client.update_trial(trial.trial_id, {}, 0)

    def should_continue(epoch: int, f1: float) -> bool:
        return bool(client.update_trial(trial.trial_id, {"f1": f1}, epoch).status == "RUNNING")

    threading.Thread(target=send_heartbeats, daemon=True).start()
    try:
        result = _run(trial.hyperparameters.values, base, prepared, should_continue)
    except ChiefGone:
        raise
    except Exception as error:  # Whatever ends one trial must not end the search.
        result = {"status": "failed", "message": f"{type(error).__name__}: {str(error).strip()[-300:]}"}
    finally:
        ended.set()
    return result | {"seconds": time.monotonic() - started}


def _run(
    values: dict[str, Any],
    base: TaggerConfig,
    prepared: PreparedData,
    should_continue: Callable[[int, float], bool],
) -> dict[str, Any]:
    """Train a trial's model unless it exceeds a limit on its costs, and give its status, best F1 and costs."""
    settings = {name: value for name, value in values.items() if "/" not in name} | {
        "seed": values["search/seed"]
    }
    config = with_values(
        base, settings | ({"epochs": values["tuner/epochs"]} if "tuner/epochs" in values else {})
    )
    model = initial_model(config, prepared)
    costs = exported_costs(model, config, prepared)._asdict()
    if any(cost > values.get(f"search/max_{name}", cost) for name, cost in costs.items()):
        return {"status": "over limit", **costs}
    trainer = TaggerTrainer(config, prepared, model)
    loop = Loop(trainer)
    for epoch in loop.run():
        if not should_continue(epoch.epoch, epoch.dev_f1 or 0.0):
            break
    status = "finished" if len(loop.history) == trainer.epochs else "stopped early"
    return {"status": status, "f1": loop.best_epoch.dev_f1, **costs}


class ChiefGone(KerasnerError):
    """The chief has failed, or no longer answers."""


class _RetryingStub:
    """Wraps a gRPC stub so that its calls are retried while the chief restarts. Repeating a call does no harm."""

    def __init__(self, stub: Any) -> None:
        self._stub = stub

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def call(request: Any, **_: Any) -> Any:
            deadline = time.monotonic() + _RETRY_SECONDS
            while (left := deadline - time.monotonic()) > 0:
                try:
                    return getattr(self._stub, name)(request, wait_for_ready=True, timeout=left)
                except grpc.RpcError as error:
                    if error.code() == grpc.StatusCode.UNKNOWN:
                        raise ChiefGone(f"the chief failed: {error.details()}") from None
                    time.sleep(1)
            raise ChiefGone(f"the chief has not answered for {_RETRY_SECONDS / 60:.0f} minutes")

        return call
