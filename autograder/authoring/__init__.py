"""From text sources to masters, practice keys and what is handed out."""
