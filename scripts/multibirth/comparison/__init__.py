"""Pool several sites' estimates without their records."""
