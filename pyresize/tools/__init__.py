"""Jobs that are built from the ops."""
