"""Comparing methods: putting them on equal terms, and setting their results side by side."""
