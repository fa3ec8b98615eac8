"""Grading on Gradescope: the zip to upload, and what runs inside it."""
