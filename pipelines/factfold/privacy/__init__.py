"""Erasure, corrections, exports and retention."""
