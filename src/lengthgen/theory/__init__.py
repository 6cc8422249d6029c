"""Which functions of a regular language C-RASP can compute: a program for yes, a witness for no."""
