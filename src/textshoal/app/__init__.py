"""The local server and its page. They call projects, and hold no logic of their own."""
