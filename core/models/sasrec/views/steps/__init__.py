"""One history through SASRec, by the formulas."""
