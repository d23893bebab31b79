"""The code that also runs in an interpreter that has only Paddle and NumPy.

There this folder is imported as a top-level package. So its modules import nothing else
of phi_sim, use Python 3.9 syntax, and exchange only built-in values and arrays.
"""
