"""Cases a second of `verify`, of the usual shell loop and of `oj`, on the same three programs.

The solution is right, so none of them stops early. No figure includes compiling. `verify`'s counts
distinct cases, over the whole command with its start-up and its runs with sanitizers.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_HEAD = "#include <bits/stdc++.h>\nusing namespace std;\n"
_READ = "int n; cin >> n; vector<long long> a(n); for (auto &x : a) cin >> x;"
FILES = {
    "statement.md": "Print the largest sum of a run of the n integers, or 0.",
    "1.in": "3\n2 -1 2\n",
    "1.out": "3\n",
    "solution.cpp": f"""{_HEAD}int main() {{ {_READ} long long best = 0, run = 0;
        for (auto x : a) best = max(best, run = max(0LL, run + x));
        cout << best << endl; }}""",
    "brute.cpp": f"""{_HEAD}int main() {{ {_READ} long long best = 0;
        for (int i = 0; i < n; i++) for (int j = i; j <= n; j++)
            best = max(best, accumulate(a.begin() + i, a.begin() + j, 0LL));
        cout << best << endl; }}""",
    "gen.cpp": f"""{_HEAD}int main(int count, char **arguments) {{
        mt19937 rng(count > 1 ? atoi(arguments[1]) : random_device()());
        int n = 3 + rng() % 10; cout << n << endl;
        while (n--) cout << int(rng() % 2001) - 1000 << (n ? " " : "\\n"); }}""",
    "brute.py": "input()\na = list(map(int, input().split()))\n"
    "print(max(sum(a[i:j]) for i in range(len(a)) for j in range(len(a) + 1)))\n",
    "gen.py": "import random, sys\nrandom.seed(*sys.argv[1:2])\nn = random.randint(3, 12)\n"
    "print(n)\nprint(*(random.randint(-1000, 1000) for _ in range(n)))\n",
}
LOOP = """
for ((i = 1; ; i++)); do
  {gen} $i > in{lane}; ./solution < in{lane} > out{lane}; {brute} < in{lane} > right{lane}
  diff -w out{lane} right{lane} || exit 1
  echo done
done"""
# Its own command line, without the check for a newer version.
OJ = (
    "import sys; from onlinejudge_command import main, update_checking as u;"
    "u.run = lambda: True; main.main(sys.argv[1:])"
)


def peer(commands: list[list[str]], mark: str, seconds: float) -> float:
    logs = [tempfile.TemporaryFile("w+") for _ in commands]  # noqa: SIM115
    running = [
        subprocess.Popen(["timeout", str(seconds), *command], stdout=log, stderr=log)
        for command, log in zip(commands, logs, strict=True)
    ]
    assert [process.wait() for process in running] == [124] * len(running), "a peer stopped"
    for log in logs:
        log.seek(0)
    return sum(log.read().count(mark) for log in logs) / seconds


def ours(suffix: str, seconds: float) -> float:
    command = [sys.executable, "-m", "solidcoder", "verify", ".", "solution.cpp", "--json"]
    command += [f"--generator=gen.{suffix}", f"--reference=brute.{suffix}", f"--seconds={seconds}"]
    began = time.monotonic()
    (found,) = json.loads(subprocess.run(command, capture_output=True).stdout)["programs"]
    assert found["status"] == "checked", found
    return found["search"]["checked_cases"] / (time.monotonic() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="a Python with online-judge-tools installed")
    parser.add_argument("--seconds", type=float, default=30)
    arguments = parser.parse_args()
    oj, seconds, cores = arguments.peers.absolute(), arguments.seconds, os.cpu_count() or 1
    python = f"{os.path.realpath(sys.executable)} -S"  # no shim or package slows its start
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, text in FILES.items():
            Path(name).write_text(text)
        for name in ("solution", "brute", "gen"):
            subprocess.run(["g++", "-O2", f"{name}.cpp", "-o", name], check=True)
        ours("cpp", 0.1)
        for suffix, pattern in (("cpp", "./{}"), ("py", f"{python} {{}}.py")):
            gen, brute = pattern.format("gen"), pattern.format("brute")
            loops = [
                ["bash", "-c", LOOP.format(gen=gen, brute=brute, lane=n)] for n in range(cores)
            ]
            hack = [str(oj), "-c", OJ, "g/i", "--hack=./solution", f"--hack-expected={brute}", gen]
            rates = {
                "the shell loop": peer(loops[:1], "done", seconds / 3),
                f"{cores} such loops at once": peer(loops, "done", seconds / 3),
                "oj": peer([hack], "hack...", seconds / 3),
                f"oj -j {cores}": peer([[*hack, f"-j{cores}"]], "hack...", seconds / 3),
            }
            rate = ours(suffix, seconds)
            print(f"generator and brute force in {suffix}: verify {rate:.0f} cases a second")
            for name, theirs in rates.items():
                print(f"  {name}: {theirs:.0f}, ratio {rate / theirs:.2f}", flush=True)


if __name__ == "__main__":
    main()
