"""The themes as the user means them: their ids, names, keywords and groups, and the edits."""
