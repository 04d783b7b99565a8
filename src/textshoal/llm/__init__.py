"""Asking a language model: the prompts, the two ways to reach one, and reading its replies."""
