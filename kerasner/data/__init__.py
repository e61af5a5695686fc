"""Named resources: data sets and word vectors, where they are found, and how they are downloaded."""
