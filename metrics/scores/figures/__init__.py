"""Pure functions from curves to Plotly figures, for pages, notebooks and reports alike."""
