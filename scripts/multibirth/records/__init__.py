"""Record files read as a stream of coded rows."""
