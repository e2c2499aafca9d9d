"""The one place where a status is decided."""

from dataclasses import replace
from enum import Enum

from solidcoder.core.outcomes import Verdict
from solidcoder.core.problem import Attack, Example
from solidcoder.core.results import Finding, Kind, Status
from solidcoder.core.wording import brief, count
from solidcoder.execution.judge.failures import denial
from solidcoder.search.candidate import Candidate
from solidcoder.search.fuzzing.audited import AuditedHarness
from solidcoder.search.fuzzing.oracle import Failure
from solidcoder.search.fuzzing.search import Searched

_SEVERAL = "differs from {}; several answers may be right, and {}"
_STALLS = {Verdict.MISSING_FLUSH: "misses a flush", Verdict.DEADLOCK: "ends in a deadlock"}


class Trust(Enum):
    """How far the harness's word goes on one failure."""

    USER = "the user wrote it"
    UPHELD = "a model wrote it, and it won the dispute"
    DOUBTED = "a model wrote it, and nothing settled who is right"


def of_candidate(candidate: Candidate) -> Finding:
    status, reason = _by_all_tests(candidate)
    found = replace(candidate.examination or Finding(status, reason), status=status, reason=reason)
    if found.slow and status not in (Status.FAILED, Status.SUSPECT):
        found = replace(found, reason=f"{reason}; but it is slow: {found.slow.reason}")
    return replace(found, counterexample=candidate.counterexample, denied=bool(candidate.denial))


def no_program(why: str) -> Finding:
    return Finding(Status.FAILED, f"there is no program: {why}")


def not_examined(why: str) -> Finding:
    return Finding(Status.UNCHECKED, why)


def no_harness(why: str) -> Finding:
    return Finding(Status.EXAMPLES_ONLY, f"there is no usable harness: {why}")


def _by_all_tests(candidate: Candidate) -> tuple[Status, str]:
    examples, attacks = candidate.outcomes_on(Example), candidate.outcomes_on(Attack)
    if not candidate.judged:
        return Status.UNCHECKED, "the run was stopped before this program was tested"
    if not candidate.compiles:
        return Status.FAILED, "compile error"
    if candidate.denial:
        return Status.UNCHECKED, candidate.denial
    if differing := candidate.differences:
        return Status.SUSPECT, _SEVERAL.format(differing[0].test.name, "nothing judged it")
    if failed := [o for o in examples if o.failed and o.verdict is not Verdict.DENIED]:
        others = f", and {len(failed) - 1} more" if len(failed) > 1 else ""
        return Status.FAILED, f"{failed[0].verdict} on {failed[0].test.name}{others}"

    passed = f"passed {count(len(examples), 'example')}" if examples else "had no examples"
    if crashes := [o for o in attacks if o.verdict is Verdict.RUNTIME_ERROR]:
        return Status.FAILED, f"{passed}; crashed on an input of {crashes[0].test.name}"
    found = candidate.examination
    if found and found.counterexample:
        return found.status, f"{passed}; {found.reason}" if examples else found.reason
    if failure := candidate.failure:
        doubt = "a model-written test that may itself be wrong"
        return Status.SUSPECT, f"{passed}; {failure.verdict} on {failure.test.name}, {doubt}"
    excused = [o.test.name for o in examples if o.test in candidate.second_opinions]
    if excused and not (found and found.is_check_proven):
        return Status.SUSPECT, _SEVERAL.format(excused[0], "`check` is too lax to judge it")
    if found and found.status is Status.CHECKED:
        return found.status, f"{passed}; {found.reason}"
    if cases := candidate.checked_cases:
        inputs = count(cases, "further input" if examples else "input")
        return Status.CHECKED, f"{passed}; model-written assertions held on {inputs}"

    if found:
        why = found.reason
    elif any(outcome.passed for outcome in attacks):
        why = "the attacks that it survived would not have noticed a wrong answer"
    else:
        why = "the attacks on it were faulty" if attacks else "no other test was run on it"
    return Status.EXAMPLES_ONLY if examples else Status.UNCHECKED, f"{passed}; {why}"


def of_search(audited: AuditedHarness, searched: Searched, trust: Trust) -> Finding:
    """For a program that passes the examples."""
    whose = "your harness's" if trust is Trust.USER else "a model-written"
    search, failure, rate = searched.search, searched.failure, 0.0
    if failure and failure.shown.verdict is Verdict.DENIED:
        reason = denial("a generated case", failure.shown.detail)
        return Finding(Status.UNCHECKED, reason, None, search, denied=True)
    if failure and searched.crashed_on_all and not _is_vouched_for(audited, failure):
        status, failure, search = Status.EXAMPLES_ONLY, None, replace(search, cases=0)
        reason = "it crashes on every case of the harness, so those seem to be in the wrong form"
    elif failure:
        status, reason = _for_failure(audited, failure, trust, whose)
        rate = searched.failures / max(search.cases, 1)
    elif failure := searched.unrepeatable:
        status = Status.SUSPECT
        reason = "it failed a case and then passed it alone: does it keep state, or use chance?"
    elif searched.lax and (failure := searched.excused):
        status, reason = Status.SUSPECT, f"differs from the reference, and {searched.lax}"
    elif searched.excused and searched.excused.may_be_worse:
        status, where = Status.EXAMPLES_ONLY, brief(searched.excused.shown.input)
        reason = f"its answer for {where} differs in size from the reference's, and `check`, "
        reason += "which accepts both, may not test that an answer is the best"
    elif not search.cases and not audited.blind:
        status, reason = Status.EXAMPLES_ONLY, "no generated case could be run"
    elif audited.blind:
        status, reason = Status.EXAMPLES_ONLY, f"the harness shows nothing: {audited.blind}"
    elif searched.check_broke:  # a wrong output may be what breaks it
        status, cases = Status.EXAMPLES_ONLY, count(searched.check_broke, "case")
        reason = (
            f"`{searched.broken_part}` crashed or hung on {cases}, first on {searched.broke_on}"
        )
        search = replace(search, cases=0) if searched.check_broke >= search.cases else search
    elif search.checked_cases:
        passed_over = ("checker", "reference" if searched.excused else "")
        own = " and ".join(oracle for oracle in search.oracles if oracle not in passed_over)
        feat = f"satisfied {whose} {own}" if own else "satisfied your checker"
        if audited.problem.rules.interactor:
            feat = "satisfied your interactor"
        if audited.users_reference and "reference" in search.oracles and not searched.excused:
            feat = f"agreed with {audited.users_reference}"
        status, reason = Status.CHECKED, f"{feat} on {count(search.checked_cases, 'case')}"
    else:
        status, ran = Status.EXAMPLES_ONLY, count(search.cases, "case")
        reason = f"ran on {ran}, but no oracle would have noticed a wrong answer"
        reason += f": {searched.lax}" if searched.lax else ""
    shown = failure.shown if failure else None
    found = Finding(status, reason, shown, search, tuple(searched.notes), failure_rate=rate)
    return replace(found, slow=searched.slow, is_check_proven=searched.is_check_proven)


def _for_failure(
    audited: AuditedHarness, failure: Failure, trust: Trust, whose: str
) -> tuple[Status, str]:
    kind, verdict, rules = failure.shown.kind, failure.shown.verdict, audited.problem.rules
    offence = "crashes" if verdict is Verdict.RUNTIME_ERROR else f"overruns the {verdict}"
    offence = _STALLS.get(verdict, offence)
    if failure.may_be_right and trust is not Trust.UPHELD:
        doubt = "but several answers may be right; a checker or a `check` can tell"
        reference = audited.users_reference or f"{whose} reference"
        return Status.SUSPECT, f"differs from {reference}, {doubt}"
    if failure.by_sanitizer:
        offence = "has undefined behaviour"
    elif failure.by_checker:
        offence = f"is refused by your {'interactor' if rules.interactive else 'checker'}"
    elif kind is Kind.PROPERTY and not (
        {"check", "interactor"} & {*audited.oracles} or failure.by_run
    ):
        return Status.FAILED, "returns an iterator where the problem promises a list or the like"
    elif kind is Kind.REFERENCE and audited.users_reference:
        offence = f"disagrees with {audited.users_reference}"
    elif kind in (Kind.REFERENCE, Kind.PROPERTY):
        is_check = kind is Kind.PROPERTY
        offence = f"fails {whose} check" if is_check else f"disagrees with {whose} reference"
        offence = f"fails an assertion in {whose} run" if failure.by_run else offence
        offence = f"is refused by {whose} interactor" if rules.interactive else offence
        if trust is Trust.DOUBTED:
            return Status.SUSPECT, f"{offence}, and nothing settled who is right"
        return Status.FAILED, offence + (", and lost the dispute" if trust is Trust.UPHELD else "")
    if verdict is Verdict.TIME_LIMIT and rules.time_limit is None:
        return Status.SUSPECT, "does not end on one case, though no time limit is stated"
    if trust is Trust.DOUBTED and rules.interactive and not rules.interactor:
        return Status.SUSPECT, f"{offence} with a model-written interactor, which may be at fault"
    if trust is Trust.DOUBTED and "valid" not in audited.parts:
        return Status.SUSPECT, f"{offence} on a model-written case that may not be valid"
    is_vouched_for = "valid" in audited.parts or not audited.problem.generator
    return Status.FAILED, f"{offence} on a {'valid' if is_vouched_for else 'generated'} case"


def _is_vouched_for(audited: AuditedHarness, failure: Failure) -> bool:
    return "valid" in audited.parts or failure.case.expected is not None
