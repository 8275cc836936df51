"""One node through HAEGNN: as a story, and by the formulas."""
