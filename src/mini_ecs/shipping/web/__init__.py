"""A game as a web page, on Pyodide."""
