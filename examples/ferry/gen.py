import random
import sys

random.seed(sys.argv[1])
n, w = random.randint(0, 8), random.randint(1, 10)
print(n, w)
print(*(random.randint(1, w) for _ in range(n)))
