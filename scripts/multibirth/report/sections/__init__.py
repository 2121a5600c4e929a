"""Each module turns results into one part of a report."""
