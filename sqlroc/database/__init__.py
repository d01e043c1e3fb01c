"""What is stored in a database: macros, views and their upgrades."""
