"""What the world outside the YAML says, as plain values. It knows no model."""
