"""How much each sentence matters: features, the fitted model, topics and the shortlist."""
