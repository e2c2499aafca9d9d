"""A class-design problem in LeetCode's form, with programs and a harness for it."""

STATEMENT = """\
Design a shelf that holds a few books. Implement the Shelf class:

Shelf(int room) makes an empty shelf.
void put(int book) adds a book. If there is no room, the oldest one falls off.
int take() removes and returns the newest book, or -1 if there is none.

Example 1:

Input
["Shelf", "put", "put", "take"]
[[2], [7], [8], []]
Output
[null, null, null, 8]
"""
STARTER = """
class Shelf:

    def __init__(self, room: int):


    def put(self, book: int) -> None:


    def take(self) -> int:

"""
RIGHT = """\
class Shelf:
    def __init__(self, room):
        self.books = deque(maxlen=room)

    def put(self, book):
        self.books.append(book)

    def take(self):
        found = self.books.pop() if self.books else -1
        return found
"""
NEVER_FULL = RIGHT.replace("maxlen=room", "")
HARNESS = """\
def generate(rng, size):
    calls = [rng.choice([("put", rng.randint(0, 9)), ("take",)]) for _ in range(size + 3)]
    return [("Shelf", rng.randint(1, 2)), *calls]

def reference(case):
    books, results = [], [None]
    for name, *given in case[1:]:
        books = (books + given)[-case[0][1]:]
        results.append(None if given else books.pop() if books else -1)
    return results
"""
