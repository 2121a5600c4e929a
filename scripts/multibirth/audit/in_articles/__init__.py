"""The checks that an article allows. Its layout may have been misread, so each asks whether it is sure."""
