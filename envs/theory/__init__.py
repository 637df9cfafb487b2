"""What a game may know about itself that spares the solver a search. `kinds` is the interface."""
