"""The commands' work, where the other packages meet."""
