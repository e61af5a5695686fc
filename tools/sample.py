"""Print some random sentences of a labelled file, always the same ones: sample.py FILE COUNT"""

import random
import sys

from kerasner.corpus.formats import read
from kerasner.corpus.types import Document
from kerasner.corpus.writing import as_jsonl

if __name__ == "__main__":
    file, count = sys.argv[1:]
    sentences = random.Random(7).sample(read(file).sentences, int(count))
    sys.stdout.writelines(as_jsonl([Document([sentence]) for sentence in sentences]))
