"""Looking into a finished tree, and changing it by hand or with new rows."""
