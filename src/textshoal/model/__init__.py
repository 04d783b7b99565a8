"""The fitted model of texts: scoring, describing, updating, editing and saving."""
