"""A workbook folder as a value, and the keys and student copies that come from it."""
