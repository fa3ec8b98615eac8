"""The sources of evidence about a wrong answer, one to a module."""
