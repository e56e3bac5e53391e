"""What every run does for privacy: erasure, sealing and retention."""
