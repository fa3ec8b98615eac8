"""The staff's half of each kind of exercise: its fields, its cells, its key and its own tests."""
