"""Tasks that users bring: Python, C-RASP programs, Turing machines and files of examples."""
