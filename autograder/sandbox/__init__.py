"""Running students' code confined."""
