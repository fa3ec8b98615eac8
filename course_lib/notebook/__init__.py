"""The cell convention, and reading, recognizing and repairing a student's notebook."""
