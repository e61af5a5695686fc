"""Loading the tagger's documents: labelled ones, teacher-labelled text, and text for distant supervision."""

from kerasner.config.settings import TaggerConfig
from kerasner.data.vectors import check_vectors
from kerasner.errors import KerasnerError
from kerasner.runtime.tagger import Tagger
from kerasner.training.data import TrainingData, load_labelled
from kerasner.training.supervision.name_lists import load_with_names
from kerasner.training.teachers.labelling import load_with_teacher
from kerasner.training.transfer.model_vectors import is_model


def load_data(config: TaggerConfig, *, with_test: bool = True) -> TrainingData:
    """Load the documents that a run's settings name.

    The word vectors are looked for first, so that a mistake in their name is reported before any slow labelling.

    Args:
        config: The run's settings. With `keep_types`, each unlabelled token may still be of a type that only the
            starting model has.
        with_test: Whether to read the test set.

    Returns:
        The train, dev and test sets, and any teacher-labelled documents.

    Raises:
        KerasnerError: If the settings `teacher`, `names` and `text` do not fit together, or the data or the vectors
            cannot be read.
    """
    if config.teacher and config.names:
        raise KerasnerError("give either a teacher or a list of names to label the text, not both")
    if bool(config.teacher_url) != bool(config.types) or (config.types and not config.teacher):
        raise KerasnerError(
            "a chat model needs all of --teacher NAME, --teacher-url URL and --types TYPES.toml"
        )
    if config.names and not config.text:
        raise KerasnerError("a list of names needs raw text in which to find them; give it with --text")
    if not config.names and bool(config.teacher) != bool(config.text):
        raise KerasnerError(
            "distilling needs both a teacher and text for it to label; "
            "in `kerasner train`, --text needs --names"
        )
    for name in config.vectors:
        if not is_model(name):
            check_vectors(name)
    data: TrainingData
    if config.teacher:
        data = load_with_teacher(config, config.teacher, with_test=with_test)
    else:
        # The types that are kept were learnt on the starting model's tokens.
        tokenizer = Tagger.load(config.init).tokenizer if config.init and config.keep_types else None
        if config.names:
            data = load_with_names(config, config.names, with_test=with_test, tokenizer=tokenizer)
        else:
            data = load_labelled(config, with_test=with_test, tokenizer=tokenizer, partial=config.partial)
    if config.keep_types:
        data.leave_other_types_open()
    return data
