"""Where things are in the autograder zip."""

SOLUTIONS = "solutions.txt"  # JSON, among the grading keys
ASSIGNMENT = "autograder/gradescope/assignment"  # the student copy and the grading keys
