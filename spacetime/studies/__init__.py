"""Studies of trained models: `explain`, `inspect` and `compare`, each in a folder."""
