"""The bundled course's procedures: for each, its kinds of study and its listed methods.

Students hold earlier prompts. A size that one of those states, such as 25 patients, must stay.
"""
