"""The one declaration of each function: a typed signature, in the family of its SQL file."""
