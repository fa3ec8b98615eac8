"""The cell convention, and reading, recognizing and repairing a student's notebook.

These accidents cost a student nothing:

- Prose in an answer cell becomes comments, and curly quotes and the like are replaced.
- Syntax of a newer Python is rewritten for the grader's.
- A renamed function is the one that was given to `check`, or the only one that fits.
- Code in an added text or raw cell is run, and a blank stub below an answer is taken out.
- If a written answer is blank, writing anywhere else is offered for marking.
- A number or choice typed into the check is the answer. Of two, the last counts.
- A copy from an earlier release runs its own lesson code, so its answers find their variables.
- Of a standalone notebook's set-up cell, only what the student added is run.
"""
