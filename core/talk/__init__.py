"""Pins as slides, and the talk that a run gives by itself. Streamlit is not needed."""
