"""The grading folder: attempts, verdicts and marks."""
