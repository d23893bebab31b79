"""From a folder of YAML to entries whose values are parsed."""
