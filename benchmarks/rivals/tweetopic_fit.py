"""Times tweetopic's GSDMM, warm. Its environment: pip install tweetopic==0.4.0"""

import json
import sys
import time
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from tweetopic import DMM

counts = CountVectorizer(analyzer=str.split).fit_transform(json.loads(Path(sys.argv[1]).read_text())["texts"])
DMM(n_components=5, n_iterations=1).fit(counts[:100])
start = time.perf_counter()
DMM(n_components=500, n_iterations=20, alpha=0.1, beta=0.1).fit(counts)
print("\n" + json.dumps({"seconds": time.perf_counter() - start}))
