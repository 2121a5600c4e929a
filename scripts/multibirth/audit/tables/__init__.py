"""Read any grid into the estimates that it prints."""
