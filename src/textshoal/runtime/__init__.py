"""The machinery that all the work shares: arrays, threads, processes, the disk, Dask and messages."""
