"""pyresize inside other libraries."""
