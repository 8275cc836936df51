"""What a screen, a slide and a report show, as data, and what several tasks share of it."""
