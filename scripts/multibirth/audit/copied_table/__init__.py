"""Read a coefficient table, as copied from a paper or a program, into claims."""
