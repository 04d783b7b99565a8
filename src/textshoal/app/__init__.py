"""The app: a local server, its page, and the actions that take a project from one step to the next."""
