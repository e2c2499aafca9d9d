"""The folders that `-o` and `listen` write."""
