"""Solving an equation by asking whether a program of depth 2 accepts any word."""

from lengthgen import equiv
from lengthgen.constructions import diophantine

problem = diophantine("XY = 6, X + Y = 5")
print(problem.program)
print("solution:", problem.solution(equiv(problem.program, relation="empty", timeout=60).witness))

# No word is accepted here, but to show that is to prove the square root of 2 irrational.
irrational = diophantine("X^2 = 2Y^2, X > 0")
print("X^2 = 2Y^2:", equiv(irrational.program, relation="empty", timeout=0.5).verdict)
