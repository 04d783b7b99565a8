"""The text model: fitting it, describing its clusters, changing it and saving it."""
