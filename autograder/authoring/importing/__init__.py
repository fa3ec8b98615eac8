"""`workbook import`: from an nbgrader or Otter master to a source and a scheme."""
