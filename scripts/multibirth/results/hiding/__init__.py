"""What the shared copy leaves out: small counts, and every figure from which one could be worked out."""
