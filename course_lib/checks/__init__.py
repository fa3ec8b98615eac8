"""Instant feedback: calling an answer, judging it against a key, and showing the verdict."""
