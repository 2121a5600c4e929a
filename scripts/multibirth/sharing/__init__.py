"""What may be shown of the results, and in which words and digits."""
