"""Changes to the libraries that save a fork server time, and alter no result."""
