import sys

n, w, *cars = map(int, sys.stdin.read().split())
crossings = 0
while cars:
    aboard = max(k for k in range(len(cars) + 1) if sum(cars[:k]) <= w)
    cars = cars[aboard:]
    crossings += 1
print(crossings)
