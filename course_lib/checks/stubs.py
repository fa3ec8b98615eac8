"""The line that stands in for a solution in a student's copy."""

CODE_HERE = "# YOUR CODE HERE"
STUB = "raise NotImplementedError()"
GIVEN_CODE_FOLLOWS = "# Replace this line, and keep the code below it."
GIVEN_CODE_PRECEDES = "# Replace this line, and keep the code above it."
TEXT_STUB = "YOUR ANSWER HERE"
