"""The line that stands in for a solution in a student's copy."""

STUB = "raise NotImplementedError()"
GIVEN_CODE_FOLLOWS = "# Replace this line, and keep the code below it."
TEXT_STUB = "YOUR ANSWER HERE"
