"""Print some random sentences of a labelled file, always the same ones: sample.py FILE COUNT"""

import random
import sys

from kerasner.data.formats import read_corpus
from kerasner.data.writing import as_jsonl

if __name__ == "__main__":
    file, count = sys.argv[1:]
    sys.stdout.writelines(as_jsonl(random.Random(7).sample(read_corpus(file).sentences, int(count))))
