"""`[languages.NAME]` in the user's settings file."""

import asyncio
import functools
import json
import os

import benchmark_rows as rows
import pytest
from mcp import Client
from polyglot import PERL, SUM, SUM_HARNESS, configure, needs, summing

import solidcoder
from solidcoder.cli.mcp_server.server import Server
from solidcoder.cli.mcp_server.tools import Setup
from solidcoder.core import languages
from solidcoder.core.errors import InputError
from solidcoder.core.languages.builtin import BUILT_IN
from solidcoder.readers import read_program

ADDS = '<STDIN>; my ($a, $b) = split " ", <STDIN>; print $a + $b;'


@pytest.fixture
def settings(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    (tmp_path / "work/sum.md").write_text(SUM)
    monkeypatch.chdir(tmp_path / "work")
    return functools.partial(configure, monkeypatch, tmp_path / "settings")


@pytest.fixture
def check(command, tmp_path):
    def run(name, code, *flags):
        (tmp_path / "work" / name).write_text(code)
        return command("test", "sum.md", name, *flags)

    return run


def c_with(*flags):
    return f"[languages.c]\nbuild = {json.dumps(['gcc', *flags, '{source}', '-o', '{output}'])}"


def test_a_new_language_holds_for_the_commands_the_api_and_mcp(settings, check, tmp_path):
    settings("\ufeff" + PERL.replace("\n", "\r\n"))
    assert check("a.pl", ADDS).code == 0
    task = rows.xcodeeval(hidden_unit_tests=[{"input": "2\n1 2", "output": ["3"]}])
    (tmp_path / "tasks.jsonl").write_text(json.dumps(task))
    with solidcoder.Grader(tmp_path / "tasks.jsonl", language="Perl 5", jobs=1) as grader:
        samples = [{"task_id": "abc", "completion": code} for code in (ADDS, "print 4")]
        assert [grade.passed for grade in grader.grade(samples)] == [True, False]

    async def ask():
        async with Client(Server(Setup())) as client:
            program = {"text": "print 42", "language": "perl"}
            return await client.call_tool("run", {"program": program})

    assert asyncio.run(ask()).structured_content["stdout"] == "42"


def test_only_the_given_keys_change(settings):
    settings('[languages.Java]\nrun = ["java", "-Xss1g", "{main}"]')
    java, ours = languages.LANGUAGES["java"], BUILT_IN["java"]
    assert (java.run[1], java.build, java.suffixes) == ("-Xss1g", ours.build, ours.suffixes)


def test_a_second_cpp_takes_the_suffix_and_keeps_the_sanitizers(settings):
    settings(c_with().replace(".c]", '.cpp23]\nsuffixes = [".cpp"]').replace("gcc", "g++-14"))
    assert languages.of_suffix(".cpp").sanitized == BUILT_IN["cpp"].sanitized
    found = [
        languages.of_suffix(".cpp"),
        languages.of_suffix(".cpp", "cpp"),
        languages.find("C++17"),
    ]
    assert [each.name for each in found] == ["cpp23", "cpp", "cpp"]
    assert languages.named("cpp23").name == "cpp23"


def test_python_itself_may_be_run_by_another(settings, check):
    needs("pypy")
    settings('[languages.python]\nrun = ["pypy3", "{source}"]')
    assert check("a.py", "import __pypy__; print(7)").code == 0
    right = "import __pypy__; input(); print(sum(map(int, input().split())))"
    (found,) = solidcoder.verify(SUM, right, harness=SUM_HARNESS, seconds=1).programs
    assert found.status in ("checked", "examples-only")


def test_an_include_folder_is_the_compilers_alone_and_its_edits_count(settings, check, tmp_path):
    needs("c")
    (header := tmp_path / "library/kit/all").parent.mkdir(parents=True)
    header.write_text("#define ANSWER 7\n")
    settings(c_with(f"-I{tmp_path}/library"))
    code = f"""#include <stdio.h>\n#include <kit/all>
        int main() {{ printf("%d", fopen("{header}", "r") ? 0 : ANSWER); }}"""
    assert check("a.c", code).code == 0
    header.write_text("#define ANSWER 8\n")
    assert check("a.c", code, "--json").json["tests"][0]["actual"] == "8"


def test_headers_in_an_include_folder_are_left_to_the_compiler(settings, tmp_path, monkeypatch):
    (header := tmp_path / "library/kit/all").parent.mkdir(parents=True)
    for file in (header, tmp_path / "other.h"):
        file.write_text("int secret;")
    (tmp_path / "work/kit").symlink_to(header.parent)
    (tmp_path / "work/all.h").symlink_to(header)
    monkeypatch.setenv("HOME", str(tmp_path))
    settings(c_with("-isystem", "~/library"))

    def read(name):
        (program := tmp_path / "work/a.c").write_text(f"#include {name}")
        return read_program(program, "program").code

    assert read("<kit/all>") == read('"kit/all"') == '#include "kit/all"'
    assert read('"all.h"') == f'#include "{header}"'
    with pytest.raises(InputError, match="outside its folder"):
        read('"../other.h"')


def test_sanitizers_work_beside_a_judges_own_flags(settings, check):
    needs("c")
    settings(c_with("-O2", "-static", "-s"))
    finished = check("a.c", summing(step="values[i + 1] = value; if (i) return 1;", room=1))
    assert "sanitizer: line 10" in finished.out


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('run = ["no-such-tool", "{source}"]', "needs no-such-tool, which is not on the PATH"),
        ('build = ["gcc", "-I", "HIDDEN/x", "{source}", "-o{output}"]', "x, which does not exist"),
        ('run = ["perl", "-MOutside", "{source}"]\nempty = ""', "cannot run even an empty"),
        ('build = ["sh", "-c", "cat HIDDEN {source} > {output}"]', "cannot build even"),
    ],
)
def test_tools_that_do_not_work_are_no_verdict(settings, check, tmp_path, table, words):
    (tmp_path / "hidden").touch()
    table = table.replace(
        "HIDDEN", f"{tmp_path}/hidden"
    )  # in a script, so not a path that it names
    file = settings(f'[languages.mine]\nsuffixes = [".my"]\n{table}')
    finished = check("a.my", ADDS)
    assert (finished.code, finished.out, finished.err.count("\n")) == (3, "", 1)
    assert words in finished.err
    assert f"{file}: languages.mine" in finished.err


def test_doctor_tries_the_users_languages(settings, command, monkeypatch):
    broken = PERL.replace("perl]", "broken]").replace('"perl",', '"perl", "-MX",') + 'empty = ""'
    settings(PERL + broken)
    monkeypatch.setattr("solidcoder.cli.checkup.LANGUAGES", ["perl", "broken"])
    perl, broken = command("doctor", "--model=anthropic:any", "--json").json["languages"]
    assert (perl["ready"], broken["ready"], "X.pm" in broken["detail"]) == (True, False, True)


def test_a_project_chooses_no_command(settings, command, check, tmp_path):
    (tmp_path / "work/pyproject.toml").write_text(PERL.replace("[lang", "[tool.solidcoder.lang"))
    finished = check("a.pl", ADDS)
    assert (finished.code, "pyproject.toml: languages: ignored" in finished.err) == (2, True)
    finished = command("verify", "sum.md", "a.pl")
    assert (finished.code, "languages: a project may not set this" in finished.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("languages = 3", "languages: must be tables"),
        ('[languages]\nrun = ["perl"]', "languages.run: must be in a table"),
        ('[languages."a b"]', "languages.a b: a name is one word"),
        ('[languages.x]\nrun = ["x", "{source}"]', "languages.x.suffixes: is missing"),
        ('[languages."c++"]\nempty = ""', "did you mean [languages.cpp]?"),
        ('[languages.x]\nsuffixes = [".x"]', "languages.x.run: is missing"),
        ('[languages.x]\nsuffixes = ["x"]', "languages.x.suffixes: must be endings"),
        ('[languages.c]\nbuld = ["gcc"]', "languages.c.buld: unknown key; did you mean build?"),
        ('[languages.c]\nbuild = "gcc {source}"', "languages.c.build: must be a list"),
        ('[languages.c]\nbuild = ["gcc {source}"]', "languages.c.build: must have each word"),
        ('[languages.c]\nbuild = ["gcc", "{src}"]', "languages.c.build: has {src}"),
        ('[languages.c]\nbuild = ["gcc", "{output}"]', "languages.c.build: must have {source}"),
        ('[languages.c]\nbuild = ["gcc", "{source}"]', "languages.c.build: must have {output}"),
        ('[languages.c]\nbuild = ["./cc", "{source}"]', "languages.c.build: must start with"),
        ('[languages.c]\nreadable = ["lib"]', "languages.c.readable: must be whole paths"),
        ('[languages.c]\nreadable = ["/"]', "languages.c.readable: / would let programs read"),
        ('[languages.c]\nbuild = []\nrun = ["{source}"]', "languages.c.run: must start with"),
        (c_with("-Ilib"), "languages.c.build: must give the whole path of lib"),
        (c_with("-I~"), "would let programs read your home folder"),
        ("[languages.c", "is not valid TOML"),
    ],
)
def test_a_mistake_gets_one_line_with_the_file_and_the_key(settings, check, command, text, words):
    file = settings(text)
    for finished in (check("a.c", "int main() {}"), command("doctor")):
        assert (finished.code, finished.err.count("\n")) == (2, 1)
        assert finished.err.startswith(f"solidcoder: {os.fspath(file)}")
        assert words in finished.err
