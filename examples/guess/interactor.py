import sys
from pathlib import Path

secret = int(Path(sys.argv[1]).read_text())
for _ in range(4):
    guess = int(input())
    if guess == secret:
        print("right", flush=True)
        sys.exit(0)
    print("higher" if secret > guess else "lower", flush=True)
sys.exit("not found in four guesses")
