"""DataFrames to Plotly and pyvis figures."""
