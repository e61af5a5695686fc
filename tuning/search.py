"""A whole search: the chief with its local workers, or workers that join a chief elsewhere."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kerasner.console import say
from kerasner.errors import KerasnerError
from kerasner.files import check_empty, write_text
from kerasner.training.config import TaggerConfig
from kerasner.training.distill import load_data
from kerasner.training.locks import holding
from kerasner.training.material import Material
from kerasner.training.settings import differences, write_config
from kerasner.training.splits import fingerprint
from kerasner.training.startup import start_tensorflow
from kerasner.tuning.crew import Crew
from kerasner.tuning.display import live_table, search_report
from kerasner.tuning.ledger import Ledger, Plan
from kerasner.tuning.space import Space, with_values

LEDGER = "search.json"
_LOCAL = "local"
_FAREWELL = 3.0
"""Seconds for which a finished chief goes on answering, so that idle workers hear that it is over."""
_PER_MACHINE = (
    "train",
    "dev",
    "test",
    "data_dir",
    "text",
    "threads",
    "vectors",
    "lexicons",
    "init",
    "teacher",
)


def search(
    config: TaggerConfig,
    space: Space,
    plan: Plan,
    folder: Path,
    *,
    workers: int,
    listen: str | None,
    resume: bool,
) -> Ledger:
    if not (folder / LEDGER).exists():
        check_empty(folder)
    elif not resume:
        raise KerasnerError(
            f"{folder} already holds a search; go on with --resume, or choose another --output"
        )
    with holding(folder):
        material, job = _prepare(config)
        ledger = _ledger(folder / LEDGER, job | {f"space.{k}": v for k, v in space.ranges.items()}, plan)
        from kerasner.tuning.rounds import RoundsOracle

        key, epochs = _key(job), material.sized(config).epochs
        oracle = RoundsOracle(ledger, folder / LEDGER, space, key=key, seed=config.seed, epochs=epochs)
        for record in ledger.records:
            if record.worker.startswith(f"{key}-{_LOCAL}"):
                oracle.release(record.worker)
        with _serving(oracle, listen) as address, live_table(ledger) as refresh:
            crew = Crew(
                workers,
                address,
                f"{key}-{_LOCAL}",
                config,
                material,
                lambda w: oracle.release(w, crashed=True),
            )
            with closing(crew):
                while not oracle.is_done:
                    crew.tend()
                    time.sleep(0.3)
                    refresh()
            time.sleep(_FAREWELL if listen else 0)
        write_text(folder / "report.html", search_report(folder.resolve().name, ledger, space))
        finalists = ledger.finalists()
        if not finalists or not any(
            record.has_score for record in ledger.records if record.round == ledger.round
        ):
            reason = next(
                (r.message for r in reversed(ledger.records) if r.message), "every setting was over the limit"
            )
            raise KerasnerError(f"no trial succeeded: {reason}")
        write_config(folder / "best.toml", with_values(config, finalists[0][0]))
    return ledger


def join(config: TaggerConfig, address: str, workers: int) -> None:
    material, job = _prepare(config)
    say(f"working for the chief at {address}")
    with closing(Crew(workers, address, f"{_key(job)}-remote", config, material)) as crew:
        while crew.tend():
            time.sleep(0.3)


def _prepare(config: TaggerConfig) -> tuple[Material, dict[str, Any]]:
    """The features, and a description of the job that does not depend on where its files are."""
    splits, sources, taught = load_data(config, with_test=False)
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    start_tensorflow(config.threads)
    from kerasner.training.trainer import material_for

    material = material_for(config, splits, sources, taught)
    features = [table.matrix for table in material.tables] + [x.keys for x in material.featuriser.lexicons]
    return material, config.model_dump(exclude=set(_PER_MACHINE)) | {
        "the data's fingerprint": fingerprint(splits.train, splits.dev, taught),
        "the vectors' and lexicons' sizes": [list(array.shape) for array in features],
    }


def _key(job: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(job, sort_keys=True).encode()).hexdigest()[:12]


def _ledger(path: Path, job: dict[str, Any], plan: Plan) -> Ledger:
    if not path.exists():
        return Ledger(job, plan)
    ledger = Ledger.read(path)
    # A setting that is newer than the search counts as having had its default.
    ledger.job = TaggerConfig().model_dump(exclude=set(_PER_MACHINE)) | ledger.job
    if changes := differences(ledger.job | _named(ledger.plan), job | _named(plan)):
        raise KerasnerError(f"cannot go on with {path.parent}: {changes}")
    return ledger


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
