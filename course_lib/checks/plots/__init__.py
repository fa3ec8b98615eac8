"""Reading the data and labels that a plot shows."""
