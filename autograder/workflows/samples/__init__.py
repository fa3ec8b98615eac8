"""Generated classes for the demo, the tests and the benchmark. No real student's work is here."""
