"""What the tagger's model and the detector's have in common."""

from typing import Any

import keras

from kerasner.network.component_layer import ComponentLayer, Variable, named_weights_of, sublayers_of

INPUTS = {"characters": 2, "rows": 2, "cases": 1, "tokens": 2, "matches": 3, "lengths": 1}
"""The rank of each of a batch's inputs. All are int32. The first three describe each distinct word once.

- `characters` (words, characters): character ids, with 0 for padding.
- `rows` (words, tables): the word's row in each table of vectors.
- `cases` (words,): its pattern of capitals.
- `tokens` (batch, steps): which word each token is.
- `matches` (batch, steps, categories): the token's code in each category of the lexicons.
- `lengths` (batch,): the tokens in each sentence.
"""

FORMAT = 3
"""The layout of a `.keras` file. `kerasner.models.flat_layout` reads the earlier one."""


class BaseModel(keras.Model):
    """A model that takes `INPUTS`, with what the training loop and export need to know about its weights."""

    def arguments(self) -> dict[str, Any]:
        """Give the arguments that build this model again, untrained."""
        raise NotImplementedError

    def get_config(self) -> dict[str, Any]:
        """Give what a `.keras` file stores beside the weights."""
        return self.arguments() | {"format": FORMAT}

    def named_weights(self) -> dict[str, Variable]:
        """Give every variable under the name that it has in a model file."""
        named: dict[str, Variable] = {}
        for layer in sublayers_of(self):
            if isinstance(layer, ComponentLayer):
                named |= layer.named_weights()
            else:
                named |= {f"{layer.name}/{name}": weight for name, weight in named_weights_of(layer).items()}
        nested = set(map(id, named.values()))
        return named | {weight.name: weight for weight in self.weights if id(weight) not in nested}

    def stored_vectors(self) -> list[Any]:
        """Give the variables that hold word vectors as they were loaded, which training never changes."""
        return []

    def word_corrections(self) -> list[Any]:
        """Give the variables that have a row for each word, of which a batch changes only its own words' rows."""
        return []
