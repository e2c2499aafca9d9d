"""The benchmarks that are known by name, and the exact files that their makers published."""

import difflib
import os
import re
from dataclasses import dataclass
from enum import Enum, auto

from solidcoder.core.errors import InputError

_SUFFIXES = (".jsonl", ".json", ".gz", ".parquet")


class Host(Enum):
    GITHUB = auto()
    GITHUB_RELEASE = auto()
    HUGGING_FACE = auto()


@dataclass(frozen=True)
class Remote:
    host: Host
    repository: str
    revision: str  # a commit, or a release's tag
    path: str
    sha256: str | None  # of a .gz file's contents, so that any compression of them will do


@dataclass(frozen=True)
class Named:
    name: str
    files: tuple[Remote, ...]  # whose rows follow one another
    tests: Remote | None = None  # where the rows hold none
    only: frozenset[str] | None = None  # the ids of a split


@dataclass(frozen=True)
class _Repository:
    host: Host
    name: str
    revision: str

    def file(self, path: str, sha256: str | None) -> Remote:
        return Remote(self.host, self.name, self.revision, path, sha256)

    def benchmark(
        self, name: str, path: str, sha256: str | None, tests: Remote | None = None
    ) -> Named:
        return Named(name, (self.file(path, sha256),), tests)


_OPENAI = _Repository(Host.GITHUB, "openai/human-eval", "6d43fb980f9fee3c892a914eda09951f772ad10d")
_GOOGLE = _Repository(
    Host.GITHUB, "google-research/google-research", "f82046ba5aabbbb427dbfd38a254d26bff08b533"
)
_EXTENDED = _Repository(Host.GITHUB, "YihongDong/CodeGenEvaluation", "c05ff49")
_CODESIM = _Repository(
    Host.GITHUB, "kagnlp/CodeGenerator", "9cf09ee6c788bfda3b7e1524e88be3447098eb24"
)
_HUMANEVAL_PLUS = _Repository(Host.GITHUB_RELEASE, "evalplus/humanevalplus_release", "v0.1.10")
_MBPP_PLUS = _Repository(Host.GITHUB_RELEASE, "evalplus/mbppplus_release", "v0.2.0")
_APPS = _Repository(
    Host.HUGGING_FACE, "codeparrot/apps", "21e74ddf8de1a21436da12e3e653065c5213e9d1"
)
_DEEPMIND = _Repository(
    Host.HUGGING_FACE, "deepmind/code_contests", "802411c3010cb00d1b05bad57ca77365a3c699d6"
)
_XCODEEVAL = _Repository(
    Host.HUGGING_FACE, "NTU-NLP-sg/xCodeEval", "467d25a839086383794b58055981221b82c0d107"
)
_LIVECODEBENCH = _Repository(
    Host.HUGGING_FACE,
    "livecodebench/code_generation_lite",
    "0fe84c3912ea0c4d4a78037083943e8f0c4dd505",
)

_MBPP = _GOOGLE.file(
    "mbpp/mbpp.jsonl", "ccf64ceae9c5403bf50a044cb6d505bfd2a2963ee58338ba268fd65beab92a9f"
)
_XCODEEVAL_TESTS = _XCODEEVAL.file("unittest_db.json", None)
_INSTALMENTS = tuple(  # each release of LiveCodeBench adds a file to the one before
    _LIVECODEBENCH.file(path, sha256)
    for path, sha256 in [
        ("test.jsonl", "2bd02b38beb48e8c46b5b9987095d999ff38cd8efc255ea5d58974317c48f63f"),
        ("test2.jsonl", "095df7c5daf15f882c51a9deb84085cff1e073495a5dbcf95015a564d485f3a3"),
        ("test3.jsonl", "28ed26cc83363ce3f1fe2d5fad9f8393077beb1907b167a31bd3b32f80801b79"),
        ("test4.jsonl", "d711138ddaebfcf5f8ec6a4283ee677298c0f5c5d374a235af92aaf0584510da"),
        ("test5.jsonl", "7f77571c2a6df0c2a72a3277650309f67e01e0008e18117e624633df53f81214"),
        ("test6.jsonl", "bb4c364f71921c4495a6ad15abe1a927350b720009f4933e2e71f8af0f6fd1f5"),
    ]
)

KNOWN = [
    _OPENAI.benchmark(
        "humaneval",
        "data/HumanEval.jsonl.gz",
        "1d49078ba3e2b196b9344535bef34a43021f038fad9561d6ee7c53450609a6a2",
    ),
    _HUMANEVAL_PLUS.benchmark(
        "humaneval+",
        "HumanEvalPlus.jsonl.gz",
        "42526ec0e7d5f3ee0b06d6ced98f8c8bae3d76519151bfb3d36f79010645bd7f",
    ),
    _EXTENDED.benchmark(
        "humaneval-et",
        "HumanEval_ET.jsonl",
        "c9d9ccd7e299897a423a013ddd59e248b1befb68068d9e74811f1cfad49be0c5",
    ),
    _CODESIM.benchmark(
        "humaneval-papers",
        "data/HumanEval/HumanEval.jsonl",
        "1ee3131f7bca60c22cae3bd6d695022c2aaa56d8df39fbf1e1fb64976953e3d9",
    ),
    Named("mbpp", (_MBPP,)),
    Named("mbpp-test", (_MBPP,), only=frozenset(map(str, range(11, 511)))),
    _GOOGLE.benchmark(
        "mbpp-sanitized",
        "mbpp/sanitized-mbpp.json",
        "ca95deaa9a01ef0a6f439f88bcf0dd3db3563d22f22aad6cae04ebb9a8d8c8e9",
    ),
    _MBPP_PLUS.benchmark(
        "mbpp+",
        "MbppPlus.jsonl.gz",
        "b54e762755248ca411b523c917fa9f93c07b5ff2966bf60b3917b853926a3dad",
    ),
    _EXTENDED.benchmark("mbpp-et", "MBPP_ET.jsonl", None),
    _CODESIM.benchmark(
        "mbpp-397",
        "data/MBPPEval/mbpp-py.jsonl",
        "20de4e7d41953df164bc96106d265e13b200323e29527508ced5b7d28a8b9075",
    ),
    _APPS.benchmark(
        "apps", "test.jsonl", "5b003a65ac40feb47dd5eaec267a767a6fc435bdcfa68ff715fe869f948e760c"
    ),
    _CODESIM.benchmark(
        "apps-150",
        "data/APPS/selected150.jsonl",
        "5d76c903bf3a997ca0cc59b7f7cf9765434a87e8d742868db5a4b3f7fef7a1cb",
    ),
    _DEEPMIND.benchmark(
        "codecontests",
        "data/test-00000-of-00001-9c49eeff30aacaa8.parquet",
        "aa426cbdb202bf8703b658bcb31fd1878ca7cfd33ca07d3b703dc94ca6a2b651",
    ),
    _XCODEEVAL.benchmark("xcodeeval", "problem_descriptions.jsonl", None, _XCODEEVAL_TESTS),
    _CODESIM.benchmark(
        "xcodeeval-106",
        "data/xCodeEval/prog_syn_val.jsonl",
        "4d596fca3dc2318e1469ed17517e72d2477f3b6d0943d658a9917d4a0ca11b5b",
        _XCODEEVAL_TESTS,
    ),
    Named("livecodebench", _INSTALMENTS),
    *(Named(f"livecodebench-v{n}", _INSTALMENTS[:n]) for n in range(1, len(_INSTALMENTS) + 1)),
    Named("livecodebench-v6-only", _INSTALMENTS[5:6]),
]


def named(source: str) -> Named | None:
    """The benchmark that `source` stands for, unless a file has that name."""
    if os.path.isfile(source):
        return None
    return next((known for known in KNOWN if _key(known.name) == _key(source)), None)


def reject_misspelling(source: str) -> None:
    """A bare word that is neither a file nor a name was probably meant as a name."""
    if os.path.lexists(source) or not re.fullmatch(r"[\w+ -]*", source):
        return
    names = [known.name for known in KNOWN]
    close = difflib.get_close_matches(source.lower(), names, n=1)
    hint = f"did you mean {close[0]}?" if close else f"the names are {', '.join(names)}"
    raise InputError(f"no file or benchmark is called {source!r}; {hint}")


def split_reference(source: str) -> tuple[str, str] | None:
    """`BENCHMARK#TASK_ID` as its two parts; None for the path of anything else."""
    benchmark, _, task_id = source.rpartition("#")
    if benchmark.lower().endswith(_SUFFIXES) or _key(benchmark) in (_key(k.name) for k in KNOWN):
        return None if os.path.exists(source) else (benchmark, task_id.strip())
    return None


def _key(name: str) -> str:
    return re.sub(r"[-_ ]", "", name.lower()).replace("+", "plus")
