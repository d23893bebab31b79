"""The hand-written Python parts of rms_norm."""
