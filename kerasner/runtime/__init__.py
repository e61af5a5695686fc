"""Running a model file: `Tagger`, `Detector`, and the threads and processes that they use."""
