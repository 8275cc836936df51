"""DataFrames to Plotly figures and network drawings."""
