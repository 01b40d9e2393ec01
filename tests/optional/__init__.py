"""Comparisons that need an environment of their own. They run only when named on the command line."""
