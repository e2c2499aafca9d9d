"""What a diff really changed: its definitions, cases for them, and the differences."""
