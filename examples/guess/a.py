low, high = 1, 8
while True:
    guess = (low + high) // 2
    print(guess, flush=True)
    reply = input()
    if reply == "right":
        break
    low, high = (guess, high) if reply == "higher" else (low, guess)
