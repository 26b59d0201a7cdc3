"""The three steps: shortlist, embed, pick. They know nothing of Spark."""
