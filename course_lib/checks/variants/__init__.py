"""A problem's variants as plain data, how one is shown, and who is dealt which."""
