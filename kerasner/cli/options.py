"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Model = Annotated[str, Argument(help="An .onnx file, a run folder, or en.")]
Encoding = Annotated[str, Option(help="The files' text encoding.")]
Jobs = Annotated[int, Option(min=0, help="Processes to use; 0 for one on each core.")]
CopyOutput = Annotated[
    Path | None,
    Option("--output", "-o", help="A file, or a new folder for several. Default: standard output."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]

Dataset = Annotated[str | None, Option(help="conll2003, wnut17, ontonotes or demo.")]
DataDir = Annotated[Path | None, Option(help="The folder that holds the named data set.")]
Train = Annotated[list[Path] | None, Option(help="Labelled data to learn from; repeatable.")]
Dev = Annotated[Path | None, Option(help="Sentences that pick the best epoch. Default: a tenth of --train.")]
Test = Annotated[Path | None, Option(help="Sentences to score at the end.")]
DataEncoding = Annotated[str | None, Option(help="The files' text encoding. Default: utf-8.")]
Output = Annotated[Path | None, Option("--output", "-o", help="The folder to make. Default: under runs/.")]
Preset = Annotated[str | None, Option(help="The name of a preset of settings.")]
ConfigFile = Annotated[Path | None, Option("--config", help="A TOML file of settings.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="One setting; repeatable.")
]
Seed = Annotated[int | None, Option(help="The random seed.")]
Epochs = Annotated[int | None, Option(min=1, help="How many passes to make over the training data.")]
Vectors = Annotated[list[str] | None, Option(help="glove, senna, none, a spaCy model or a path; repeatable.")]
Lexicons = Annotated[list[str] | None, Option("--lexicon", help="senna, a folder or a CSV file; repeatable.")]
Init = Annotated[str | None, Option(help="Fine-tune this model: a run, an .onnx file, en, or none.")]
KeepTypes = Annotated[bool, Option("--keep-types", help="Keep the types of --init, and add the data's.")]
TeacherUrl = Annotated[
    str | None,
    Option(help="The teacher's server, which speaks OpenAI's chat protocol: http://localhost:8080/v1."),
]
Resume = Annotated[bool, Option("--resume", help="Continue the run in --output.")]
Names = Annotated[Path | None, Option(help="Known names: a folder with a list for each type, or a CSV file.")]
