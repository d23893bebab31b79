"""Each form of an op that several consumers need, derived once from the model."""
