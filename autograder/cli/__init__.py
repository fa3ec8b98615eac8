"""The staff's `workbook` command: arguments and printing."""
