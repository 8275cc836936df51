"""The further questions that the Python API and the commands put to a run."""
