"""The data sets, and the reader of users' own tables."""
