"""What a learner is given, and what it gives back."""
