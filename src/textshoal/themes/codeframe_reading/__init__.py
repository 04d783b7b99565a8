"""The one reader of codeframes, whichever door they come through, in the shapes that people and tools write."""
