"""The search behind `falsify`."""
