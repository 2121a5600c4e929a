"""Check a published logit or probit result against itself, and against records where there are any."""
