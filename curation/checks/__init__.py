"""Checks that find faults in a problem. Only `index`, `live`, `findings` and `languages` need Django."""
