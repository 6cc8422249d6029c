"""RASP-L programs for the catalogue, one a file so that a verdict can show it whole.

Each looks only at the current example, so it also works in a packed context.
"""
