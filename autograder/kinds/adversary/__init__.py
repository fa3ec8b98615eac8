"""Wrong answers that `workbook test` makes up, to find the ones that a check would accept."""
