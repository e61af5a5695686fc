import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kerasner.cli import options
from kerasner.cli.runs import print_rates
from kerasner.console import say


def command(
    model: options.Model,
    file: Annotated[Path, Argument(help="Labelled sentences.")],
    seen_in: Annotated[
        Path | None, Option(help="The training file: adds scores for seen and new names.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a report page.")] = None,
    as_json: options.AsJson = False,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Score a model on labelled sentences."""
    from kerasner.data.corpus import labels_of, respell
    from kerasner.data.formats import read_corpus
    from kerasner.evaluation.scores import score
    from kerasner.runtime.tagger import Tagger

    tagger = Tagger.load(model)
    gold = read_corpus(file, encoding).sentences
    train = read_corpus(seen_in, encoding).sentences if seen_in else []
    respell(gold + train, tagger.labels)
    if unknown := sorted(labels_of(gold).keys() - set(tagger.labels)):
        say(f"warning: the model does not know the types {', '.join(unknown)}; they count as missed")
    predictions = tagger.spans([sentence.tokens for sentence in gold])
    scores = score(gold, predictions, train)
    if report:
        from kerasner.evaluation import report as pages
        from kerasner.evaluation.significance import read_metrics
        from kerasner.files import write_text

        history = read_metrics(Path(model))["history"] if Path(model, "metrics.json").exists() else []
        title, sources = f"{Path(model).name} on {file.name}", tagger.model.about["sources"]
        write_text(report, pages.report(title, gold, predictions, scores, sources=sources, history=history))
    if as_json:
        print(json.dumps(scores, indent=1))
        return
    print_rates("type", {**scores["types"], "(all)": scores})
    for key, heading in (("familiarity", "entities"), ("genres", "genre")):
        if key in scores:
            print()
            print_rates(heading, scores[key])
