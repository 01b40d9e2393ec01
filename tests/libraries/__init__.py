"""Comparisons with the real libraries."""
