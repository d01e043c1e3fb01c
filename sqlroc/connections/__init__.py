"""Connections that have the macros. Nothing here changes what a database has stored."""
