"""The three steps: split, embed, pick. They know nothing of Spark."""
