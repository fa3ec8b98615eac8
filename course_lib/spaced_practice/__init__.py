"""Practice from the bank of problems: which problem comes next, and what is mastered."""
