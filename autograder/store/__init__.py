"""The course folder and its record: what happened in a term, and the marks that follow from it.

A fact belongs to a change, which is one run of `grade` or one step by a TA. Each write is one
transaction, and a run with no end recorded is finished by the next. An edit names the value that
it replaces, so two unreplaced values that differ are a conflict. A mark is kept with the question,
the answer and the points that it was given for, and a table of times with the attempts that it saw.
"""
