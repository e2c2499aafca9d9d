"""A mutant of a stdin case keeps the layout, which `valid` seldom checks."""

import random

import pytest

from solidcoder.core.problem import Problem
from solidcoder.search.fuzzing.mutation import Mutator


def two_lists(lines):
    return list(map(int, lines[0])) == [len(line) for line in lines[1:]]


def grid(lines):
    rows, columns = map(int, lines[0])
    return [list(map(len, line)) for line in lines[1:]] == [[columns]] * rows


def several_tests(lines):
    counts, lists = lines[1::2], lines[2::2]
    return lines[0] == [str(len(lists))] and counts == [[str(len(items))] for items in lists]


def one_a_line(lines):
    return lines[0] == [str(len(lines) - 1)] and {len(line) for line in lines} == {1}


def queries(lines):
    return lines[0] == [str(len(lines) - 1)]


@pytest.mark.parametrize(
    ("is_laid_out", "parents"),
    [
        (two_lists, ["1 1\n9\n8\n", "2 1\n1 2\n1\n", "3 2\n4 5 6\n7 8\n", "2 2\n1 9\n9 2\n"]),
        (grid, ["1 1\n.\n", "2 1\n.\nR\n", "1 3\n.R.\n", "2 3\n...\n..R\n"]),
        (several_tests, ["1\n1\n5\n", "2\n2\n1 2\n3\n2 2 7\n", "1\n4\n5 6 7 8\n"]),
        (one_a_line, ["1\n7\n", "2\n5\n6\n", "1\na\n"]),
        (queries, ["2\n5 6\n7 8 9\n", "3\n7 8 9\n5 6\n4 5\n"]),
    ],
)
def test_counts_still_match_what_they_count(is_laid_out, parents):
    rng = random.Random(0)
    mutator = Mutator(rng, Problem("From 1 to 100."), parents)
    mutants = {mutator.mutate(rng.choice(parents)) for _ in range(3000)}
    assert len(mutants) > 50
    assert [m for m in mutants if not is_laid_out([line.split() for line in m.splitlines()])] == []
