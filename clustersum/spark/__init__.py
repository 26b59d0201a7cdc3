"""Reading, the three stages, the broadcast and publishing."""
