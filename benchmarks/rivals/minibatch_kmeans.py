"""The usual recipe for a large file. Arguments: the file, the number of clusters, and a seed."""

import sys
from typing import Any

import pandas as pd
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import TfidfVectorizer


def minibatch_kmeans(path: Any, k: int, seed: int) -> Any:
    texts = pd.read_csv(path, keep_default_na=False)["text"]
    tfidf = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(texts)
    return MiniBatchKMeans(k, n_init=1, batch_size=4096, random_state=seed).fit_predict(tfidf)


if __name__ == "__main__":
    minibatch_kmeans(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
