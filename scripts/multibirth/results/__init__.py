"""The result tables: which there are, what may be shown of them, and in which words and digits."""
