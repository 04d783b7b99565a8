"""The model file holds the classifier, the decisions and the counts. docs/model-file.md describes it."""
