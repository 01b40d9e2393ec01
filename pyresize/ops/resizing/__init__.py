"""What a resize can be besides a plain weighted sum. `choice.py` picks among the other files."""
