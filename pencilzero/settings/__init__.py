"""The settings of commands: how they are declared, and read from arguments and YAML files."""
