"""Cutting a full tree back, and choosing its size."""
