"""What a student sees: cards, hints, buttons and charts."""
