"""Each further bit of program doubles the training length needed, just as the bound does."""

from lengthgen import bound, equiv
from lengthgen.constructions import tight_pair

print(f"{'size':>4} {'shortest witness':>20} {'bound':>20}")
for bits in (4, 8, 16, 32):
    pair = tight_pair(bits)
    guarantee = bound(pair.left, pair.right)
    found = equiv(pair.left, pair.right, timeout=60)
    print(f"{guarantee.size:>4} {found.length:>20,} {guarantee.bound:>20,}")
