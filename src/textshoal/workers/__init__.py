"""Where the parts of a corpus are worked on: threads, a spool on disk, or a Dask cluster."""
