"""Commands that compare programs and bound their training length."""
