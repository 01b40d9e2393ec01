"""Hostile input, crowded processes and scarce memory."""
