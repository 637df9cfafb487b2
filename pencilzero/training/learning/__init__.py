"""Learning: the replay buffer, the learners and their optimisers."""
