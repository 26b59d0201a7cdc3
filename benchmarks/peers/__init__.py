"""What one can assemble from public parts."""
