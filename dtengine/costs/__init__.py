"""What tests and mistakes cost, and the files that say so."""
