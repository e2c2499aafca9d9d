"""Samples with a page's own text around them."""

import pytest

from solidcoder.readers import parse_problem, read_problem

TASK = "Input\nThe first line contains n.\nOutput\nPrint the total.\n"
ATCODER = "Time Limit: 2 sec / Memory Limit: 1024 MiB\n" + TASK
SAMPLE = "Sample Input 1\n2\n4 5\nSample Output 1\n9\n"
RIGHT = [("2\n4 5\n", "9\n")]
PAGES = {
    "headings": "<h3>Sample Input 1</h3><pre>2\n4 5\n</pre><h3>Sample Output 1</h3><pre>9</pre>",
    "lines": "<div>Examples</div><div>Input</div><pre><div>2</div><div>4 5</div></pre>"
    "<div>Output<button>Copy</button></div><pre>9<br></pre>",
    "table": "<table><tr><th>Sample Input 1<th>Sample Output 1"
    "<tr><td><pre>2\n4&nbsp;5</pre><td><pre>9</pre></table>",
}


def pairs(problem):
    return [(example.input, example.output) for example in problem.examples]


@pytest.mark.parametrize(
    "text",
    [
        ATCODER + SAMPLE + "Both \n2 crates are counted.\n",
        ATCODER + SAMPLE + "For \ni=1, it holds.\n",
        TASK + SAMPLE + "Add the two up.\n\nProblem credits: A Setter\n",
        TASK + SAMPLE + "Added by: somebody\nDate: 2004\n",
        TASK + SAMPLE + "\nJudge (c) Copyright 2020\nAbout\n",
        TASK + SAMPLE.replace("1\n", "1\nDownload\n"),
        "Sample Input\nSTDIN  Function\n-----  -----\n2      n = 2\n4 5    w = [4, 5]\n"
        "Sample Output\n9",
        "Sample Input\n<pre>2\n4 5</pre>\n\nSample Output\n<pre>\n9\n</pre>\nGood luck",
    ],
)
def test_the_pages_text_is_skipped(text):
    assert pairs(parse_problem(text)) == RIGHT


@pytest.mark.parametrize(
    "text",
    [
        ATCODER + SAMPLE + "The\n2 crates are counted.\n",
        ATCODER + SAMPLE + "4+5\n is \n9.\n",
        ATCODER + SAMPLE + "(4,5) works.\n",
        TASK + SAMPLE + "Privacy\nContact\n",
        TASK + SAMPLE + "login\n",
        TASK + SAMPLE + "\n2\n\f",
        TASK + SAMPLE.replace("5\n", "5\nPage 1 of 2\n"),
        TASK + SAMPLE.replace("5\n", "5<br>\n"),
        TASK + SAMPLE.replace("2\n", "2    n = 2\n"),
        TASK + "Sample Input 1 Sample Output 1\n2 9\n4 5\n",
    ],
)
def test_a_sample_that_may_hold_the_pages_text_is_left_out(text):
    problem = parse_problem(text)
    assert (problem.examples, problem.notes[0][:8]) == ((), "Left out")


@pytest.mark.parametrize("output", ["2\nab\nba\n", "2\nRRD\n", "Yes\n#.\n.#\n", "1\n+ 4 5\n"])
def test_lines_that_the_statement_foresees_are_output(output):
    text = f'Print strings, or "+ a b".\n{ATCODER}{SAMPLE[:-2]}{output}This is the best.\n'
    assert pairs(parse_problem(text)) == [("2\n4 5\n", output)]


@pytest.mark.parametrize("layout", PAGES)
def test_a_saved_page_is_read_as_it_was_seen(tmp_path, layout):
    page = f"<html><script>token = 'hush'</script>\n<p>Add up.</p>{PAGES[layout]}<p>Log in</html>"
    (tmp_path / "Statement.HTML").write_bytes(page.replace("\n", "\r\n").encode("utf-8-sig"))
    for problem in map(read_problem, (tmp_path, tmp_path / "Statement.HTML")):
        assert (pairs(problem), problem.notes) == (RIGHT, ())
        assert problem.statement.startswith("Add up.")
        assert "hush" not in problem.statement
