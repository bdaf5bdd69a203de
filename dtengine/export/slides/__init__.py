"""PowerPoint slides, made of a report's blocks. python-pptx is slow to load, so import these only to write some."""
