"""The course folder and its record: what happened in a term, and the marks that follow from it."""
