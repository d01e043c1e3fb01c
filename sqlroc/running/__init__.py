"""From a Python call to a macro call, and back."""
