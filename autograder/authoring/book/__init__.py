"""The parts of the book that `site` builds: its pages, their answer sheets, and practice."""
