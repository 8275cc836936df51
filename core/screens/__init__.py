"""A stored run, opened so that it gives the view of each screen. Streamlit is not needed."""
