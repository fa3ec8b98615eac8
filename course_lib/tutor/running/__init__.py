"""Running altered copies of a student's code, without trace and within a budget."""
