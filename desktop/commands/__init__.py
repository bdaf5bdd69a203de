"""The window's commands, what they do, and the menus that offer them. Each is quick to import."""
