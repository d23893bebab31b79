"""The hand-written parts of the ops in ops.yaml."""
