"""What each rule does with files."""
