"""From a class's files to its marks, one stage a module."""
