"""Fits BERTopic, warm, on ready embeddings. It is reduced to the true number of topics where it finds more."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from bertopic import BERTopic
from bertopic.backend import BaseEmbedder

corpora = json.loads(Path(sys.argv[1]).read_text())["corpora"]
first = max(corpora.values(), key=lambda corpus: len(corpus["texts"]))
BERTopic(embedding_model=BaseEmbedder()).fit(first["texts"][:5000], np.load(first["embeddings"])[:5000])
answers = {}
for name, corpus in corpora.items():
    start = time.perf_counter()
    model = BERTopic(embedding_model=BaseEmbedder(), nr_topics=corpus["k"] + 1)  # its count includes the outliers
    labels, _ = model.fit_transform(corpus["texts"], np.load(corpus["embeddings"]))
    answers[name] = {"seconds": time.perf_counter() - start, "labels": list(map(int, labels))}
print(json.dumps(answers))
