"""The Python package that phi_sim runs."""
