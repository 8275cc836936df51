"""The workspace: data sets, run folders and workers."""
