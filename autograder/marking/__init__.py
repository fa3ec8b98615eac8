"""Where a TA marks by hand."""
