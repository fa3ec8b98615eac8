"""The commands that a student runs, and the notebook runner. Nothing here holds a key."""
