"""What hangs off the training loop: its clock, saving, logging and rating."""
