"""The dialogs that add a step to the table, or change one."""
