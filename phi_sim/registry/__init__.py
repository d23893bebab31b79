"""Libraries of hand-written functions, and the generated ops that use them."""
