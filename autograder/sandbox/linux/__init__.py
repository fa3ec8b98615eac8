"""Keeping a student's code in. This folder is visible inside bubblewrap, so it holds no secret."""
