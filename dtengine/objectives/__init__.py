"""What a tree predicts: its node statistics, estimates, losses and wording. One class for each kind of target."""
