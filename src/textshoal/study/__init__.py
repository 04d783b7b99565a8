"""The Study, which holds the rows, the classifier and the decisions; and the files that keep one."""
