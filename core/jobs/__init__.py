"""Work in other processes: the queue of runs, Dask, and slow projections."""
