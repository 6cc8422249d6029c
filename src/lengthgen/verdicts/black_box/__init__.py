"""Verdicts on a function that can only be called.

Finitely many calls prove nothing about it. So each verdict has a proved part and a tested part,
and says which is which.
"""
