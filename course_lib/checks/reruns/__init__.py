"""Running again just the statements that an answer needs, on the data or on altered data."""
