"""What only staff have: the marking schemes, the build and the grader."""
