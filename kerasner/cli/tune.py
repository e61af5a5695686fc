"""The `tune` command."""

import re
from functools import partial
from typing import Annotated

from typer import Option

from kerasner.cli import options, reading
from kerasner.cli.runs import given
from kerasner.console import print_table, printable, say
from kerasner.errors import KerasnerError


def command(
    dataset: options.Dataset = None,
    data_dir: options.DataDir = None,
    train: options.Train = None,
    dev: options.Dev = None,
    encoding: options.DataEncoding = None,
    strict: reading.Strict = False,
    tag_column: reading.TagColumn = None,
    keep_empty: reading.KeepEmpty = False,
    output: options.Output = None,
    preset: options.Preset = None,
    file: options.ConfigFile = None,
    assignments: options.Assignments = None,
    seed: options.Seed = None,
    epochs: options.Epochs = None,
    vectors: options.Vectors = None,
    lexicons: options.Lexicons = None,
    init: options.Init = None,
    keep_types: options.KeepTypes = False,
    space: Annotated[
        str,
        Option(
            help="The ranges to search: a TOML file, fine-tuning, new-network, or Chiu and Nichols' chiu-conll2003 or "
            "chiu-ontonotes. The default is fine-tuning if training starts from a model, and otherwise new-network."
        ),
    ] = "default",
    rounds: Annotated[
        str,
        Option(
            help="The methods to run in turn, with commas: random, swarm (particle swarm), bayesian, hyperband."
        ),
    ] = "random,swarm",
    trials: Annotated[
        int | None, Option(min=1, help="Trials in each round. Default: 20, or no limit with --budget.")
    ] = None,
    budget: Annotated[str | None, Option(help="Time for the whole search, such as 1h.")] = None,
    finalists: Annotated[int, Option(min=1, help="How many of the best settings are trained again.")] = 3,
    seeds: Annotated[int, Option(min=1, help="Seeds for each finalist, and for the defaults.")] = 5,
    fresh_swarm: Annotated[
        bool, Option("--fresh-swarm", help="Start the swarm at random, not from the best earlier trials.")
    ] = False,
    early_stopping: Annotated[bool, Option(help="Stop trials that are far behind the others.")] = True,
    max_size: Annotated[str | None, Option(help="The largest model file, such as 5MB.")] = None,
    max_cost: Annotated[
        float | None,
        Option(min=0, help="The highest cost of tagging, in thousands of multiply-adds for a word."),
    ] = None,
    workers: Annotated[
        int, Option(min=0, help="Trials at a time on this machine. With 0, only workers that join run any.")
    ] = 1,
    listen: Annotated[str | None, Option(metavar="[HOST:]PORT", help="Let other workers join.")] = None,
    join: Annotated[
        str | None, Option(metavar="[HOST:]PORT", help="Run trials for the search that listens there.")
    ] = None,
    resume: options.Resume = False,
) -> None:
    """Search for the best settings, and write them to best.toml if they beat the defaults."""
    from kerasner.config.settings import TaggerConfig
    from kerasner.jobs.setup import config_and_folder
    from kerasner.jobs.tune import make_plan, run_search, within_size
    from kerasner.tuning.display import costs_differ, show_settings
    from kerasner.tuning.search import work_for
    from kerasner.tuning.space import Space
    from kerasner.tuning.start import obstacle_to_english

    ranges = Space.given(space)
    settings = given(
        dataset=dataset, data_dir=data_dir, train=train, dev=dev, encoding=encoding, strict=strict,
        tag_column=tag_column, keep_empty=keep_empty, seed=seed, epochs=epochs, vectors=vectors,
        lexicons=lexicons, init=init, keep_types=keep_types,
    )  # fmt: skip
    plan = make_plan(
        rounds=rounds, trials=trials, budget=budget, finalists=finalists, seeds=seeds, fresh_swarm=fresh_swarm,
        early_stopping=early_stopping, max_size=max_size, max_cost=max_cost,
    )  # fmt: skip
    # A search keeps its own record of its settings, so `run_search` resumes it, and not this function.
    config, folder = config_and_folder(
        TaggerConfig, settings | {"train_on_dev": False}, output=output, resume=False,
        preset=preset or (ranges.preset if ranges else None), file=file, assignments=assignments, suffix="-search",
        may_fine_tune=True, obstacle=partial(obstacle_to_english, space=ranges, plan=plan),
    )  # fmt: skip
    config = within_size(config, plan)  # This lowers the room for word vectors, if there is a --max-size.
    if join:
        work_for(_address(join), config, workers)
        return
    address = _address(listen) if listen else None
    search = run_search(config, ranges, plan, folder, workers=workers, listen=address, resume=resume)
    print_table(
        ["finalist", "dev F1"], [[show_settings(values), spread] for values, spread in search.finalists]
    )
    # The Pareto frontier holds the trials that score higher than every cheaper trial.
    if costs_differ(search.trials):
        rows = [
            [show_settings(r.settings), f"{100 * r.f1:.2f}", f"{r.cost:.0f}", f"{r.bytes / 1e6:.1f}"]
            for r in search.frontier
        ]
        print()
        print_table(["frontier", "dev F1", "cost", "MB"], rows)
    if search.verdict:  # whether the best finalist beats the default settings
        print(f"\n{printable(search.verdict)}")
    say(f"wrote {folder / 'best.toml'} and {folder / 'report.html'}")


def _address(text: str) -> str:
    match = re.fullmatch(r"(?:(\[[\da-fA-F:]+\]|[\w.-]+):)?(\d{1,5})", text)
    if not match or int(match[2]) > 65535:
        raise KerasnerError(f"'{text}' is not a port, or HOST:PORT")
    return f"{match[1] or '127.0.0.1'}:{match[2]}"
