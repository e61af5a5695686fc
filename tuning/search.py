"""Running a search: as the chief with its local workers, or as workers that join a chief elsewhere.

"Chief" is KerasTuner's name for the process that hands out trials and records their results.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from kerasner.config.building import differences, validated, write_config
from kerasner.config.migration import resumed, upgraded
from kerasner.config.settings import TaggerConfig
from kerasner.console import say
from kerasner.corpus.partial import types_without_precision
from kerasner.corpus.types import labels_of
from kerasner.errors import KerasnerError
from kerasner.files import check_empty, write_text
from kerasner.training.locks import holding
from kerasner.training.startup import start_tensorflow
from kerasner.training.tagger.data import load_data
from kerasner.training.tagger.prepared import PreparedData, prepare
from kerasner.traits import Trait
from kerasner.tuning.display import live_table, search_report
from kerasner.tuning.outcome import outcome_of, warnings_before
from kerasner.tuning.pool import WorkerPool
from kerasner.tuning.space import Space, with_values
from kerasner.tuning.state import STATE_FILE, Plan, SearchState

_LOCAL = "local"
_EARLIER_SEEDS = 3
"""The default number of seeds of a search that was begun in format 1 or 2."""
_SHUTDOWN_DELAY = 3.0
"""Seconds for which a finished chief goes on answering, so that idle workers hear that it is over."""
_PER_MACHINE = TaggerConfig.names_with(Trait.PER_MACHINE)


def search(
    config: TaggerConfig,
    space: Space,
    plan: Plan,
    folder: Path,
    *,
    workers: int,
    listen: str | None,
    resume: bool,
) -> SearchState:
    """Run a search as its chief, and write `search.json`, `report.html`, `best.toml` and `finalist.toml`.

    Args:
        config: The settings that stay fixed, which name the data.
        space: The ranges of the settings that are searched.
        plan: The rounds and their limits.
        folder: The folder to write to.
        workers: The number of worker processes on this machine.
        listen: A "host:port" address at which other workers can join, or None for local workers only.
        resume: Whether to continue the search in that folder.

    Returns:
        The final state, with every trial.

    Raises:
        KerasnerError: If the dev set cannot measure F1, if the space varies what the starting model fixes, if a
            resumed search had other data or settings, or if no trial succeeded.
    """
    if not (workers or listen):
        raise KerasnerError("with --workers 0, give --listen so that others can do the work")
    if not (folder / STATE_FILE).exists():
        if config.init and space.structural:
            raise KerasnerError(
                f"the space searches {', '.join(space.structural)}, which the model given to --init decides; "
                "search other settings, or give --init none"
            )
        check_empty(folder)
    elif not resume:
        raise KerasnerError(
            f"{folder} already holds a search; go on with --resume, or choose another --output"
        )
    with holding(folder):
        stored = _stored_state(folder / STATE_FILE) if (folder / STATE_FILE).exists() else None
        config = resumed(config, stored.job) if stored else config
        if stored and stored.is_from_earlier_release and plan.seeds == Plan.seeds != stored.plan.seeds:
            plan = replace(plan, seeds=_EARLIER_SEEDS)
        prepared, job = _prepare(config)
        dev = [example.sentence for example in prepared.dev]
        if not stored and None in types_without_precision(dev):
            raise KerasnerError(
                "a search compares settings by their dev F1, which the dev set's partial labels cannot measure; "
                "give --dev a fully labelled file"
            )
        # Machines may round their vectors differently, so only the chief's own are held to a fingerprint.
        features = {"the vectors' and lexicons' fingerprint": prepared.fingerprint()}
        whole = job | features | {f"space.{name}": values for name, values in space.ranges.items()}
        state = stored or SearchState(whole, plan, dev_entities=labels_of(dev).total())
        if changes := differences(features | state.job | _named(state.plan), whole | _named(plan)):
            raise KerasnerError(f"cannot go on with {folder}: {changes}")
        for warning in warnings_before(state):
            say(f"warning: {warning}")
        from kerasner.tuning.rounds import RoundsOracle

        key, defaults = _key(job), prepared.sized(config)
        oracle = RoundsOracle(
            state, folder / STATE_FILE, space, key=key, seed=config.seed, epochs=defaults.epochs
        )
        for record in state.records:
            if record.worker.startswith(f"{key}-{_LOCAL}"):
                oracle.release(record.worker)
        with _serving(oracle, listen) as address, live_table(state) as refresh:
            pool = WorkerPool(
                workers,
                address,
                f"{key}-{_LOCAL}",
                config,
                prepared,
                lambda w: oracle.release(w, crashed=True),
            )
            with closing(pool):
                while not oracle.is_done:
                    pool.replace_exited()
                    time.sleep(0.3)
                    refresh()
            time.sleep(_SHUTDOWN_DELAY if listen else 0)
        write_text(folder / "report.html", search_report(folder.resolve().name, state, space, defaults))
        finalists = state.finalists()
        if not finalists or not any(
            record.has_score and record.settings for record in state.records if record.round == state.round
        ):
            reason = next(
                (r.message for r in reversed(state.records) if r.message), "every setting was over the limit"
            )
            raise KerasnerError(f"no trial succeeded: {reason}")
        # The limits were checked on the pruned model, so training may not fall back on the full one.
        held = {"prune_tolerance": 100.0} if plan.max_bytes or plan.max_cost else {}
        write_config(folder / "finalist.toml", with_values(config, finalists[0][0] | held))
        write_config(folder / "best.toml", with_values(config, outcome_of(state).finalists[0][0] | held))
    return state


def work_for(address: str, config: TaggerConfig, workers: int) -> None:
    """Run trials for a chief on another machine until its search is over.

    Args:
        address: The chief's "host:port".
        config: The fixed settings and the data, which must match the chief's.
        workers: The number of worker processes to run on this machine.
    """
    prepared, job = _prepare(config)
    say(f"working for the chief at {address}")
    with closing(WorkerPool(workers, address, f"{_key(job)}-remote", config, prepared)) as pool:
        while pool.replace_exited():
            time.sleep(0.3)


def _prepare(config: TaggerConfig) -> tuple[PreparedData, dict[str, Any]]:
    """Compute the features, and describe the data and settings in a way that does not depend on file paths."""
    data = load_data(config, with_test=False)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    start_tensorflow(config.threads)
    prepared = prepare(config, data)
    features = [table.matrix for table in prepared.tables] + [x.keys for x in prepared.featuriser.lexicons]
    return prepared, config.model_dump(exclude=_PER_MACHINE) | {
        "the data's fingerprint": data.fingerprint(),
        "the vectors' and lexicons' sizes": [list(array.shape) for array in features],
    }


def _key(job: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(job, sort_keys=True).encode()).hexdigest()[:12]


def _stored_state(path: Path) -> SearchState:
    state = SearchState.read(path)
    settings = {name: value for name, value in state.job.items() if name in TaggerConfig.model_fields}
    config = validated(TaggerConfig, upgraded(TaggerConfig, settings, path))
    state.job |= config.model_dump(exclude=_PER_MACHINE)
    return state


def _named(plan: Plan) -> dict[str, Any]:
    return {f"plan.{name}": value for name, value in asdict(plan).items()}


@contextmanager
def _serving(oracle: Any, listen: str | None) -> Iterator[str]:
    """Serve with KerasTuner's own servicer. Yields the address at which this machine reaches it."""
    import grpc
    from keras_tuner.src import protos
    from keras_tuner.src.distribute.oracle_chief import OracleServicer

    # gRPC would otherwise let two chiefs share a port, and split the workers between them.
    server = grpc.server(ThreadPoolExecutor(1), options=[("grpc.so_reuseport", 0)])
    protos.get_service_grpc().add_OracleServicer_to_server(OracleServicer(oracle), server)
    host = (listen or "127.0.0.1:0").rpartition(":")[0]
    try:
        port = server.add_insecure_port(listen or "127.0.0.1:0")
    except RuntimeError:
        raise KerasnerError(
            f"cannot listen on {listen}: is the port in use, or the address another machine's?"
        ) from None
    server.start()
    if listen:
        say(f"listening on {host}:{port}, without authentication")
    try:
        yield f"{'127.0.0.1' if host == '0.0.0.0' else host}:{port}"
    finally:
        server.stop(1).wait()
