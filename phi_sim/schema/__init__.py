"""What generated code declares of an op: its proto, grad op maker and signature."""
