"""Marking schemes. The module lesson_NAME lists the ITEMS of the notebook NAME."""
