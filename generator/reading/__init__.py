"""From a folder of YAML to declarations that know their file, line and column."""
