"""The simulated studies on which a procedure is judged."""
