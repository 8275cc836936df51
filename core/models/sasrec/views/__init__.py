"""SASRec's views."""
