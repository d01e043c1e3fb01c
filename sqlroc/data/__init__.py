"""Frames, files and tables, made readable from SQL."""
