"""The search for the shortest input that a model gets wrong."""
