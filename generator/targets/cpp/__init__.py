"""The C++ files that Paddle's build expects."""
