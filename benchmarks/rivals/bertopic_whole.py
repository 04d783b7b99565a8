"""BERTopic as its users run it, with its default model. Arguments: the file, and the number of topics."""

import sys

import pandas as pd
from bertopic import BERTopic

texts = pd.read_csv(sys.argv[1], keep_default_na=False)["text"].tolist()
BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2", nr_topics=int(sys.argv[2]) + 1).fit_transform(texts)
