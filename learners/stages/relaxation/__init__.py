"""Train a net with soft states by gradient descent, and project it to a table."""
