"""Offline pages, charts and tables, made from result records alone."""
