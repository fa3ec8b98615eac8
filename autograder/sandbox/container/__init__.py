"""Confinement by Docker or Podman. Only `agent` runs inside, and only it needs Linux."""
