"""Where things are in the autograder zip."""

ASSIGNMENT = "autograder/gradescope/assignment"  # the student copy and the grading keys
