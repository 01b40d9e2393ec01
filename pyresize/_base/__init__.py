"""What every layer above the core shares: checks of arguments, values, specs and sizes."""
