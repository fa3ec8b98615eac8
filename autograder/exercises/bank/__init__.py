"""The bundled course's problem generators, in a module for each lesson."""
