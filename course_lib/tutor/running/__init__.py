"""Running copies of a student's code, so that they end soon and change nothing."""
