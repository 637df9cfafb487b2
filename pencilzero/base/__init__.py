"""What every other package builds on: errors, the compiler, files, text and the machine."""
