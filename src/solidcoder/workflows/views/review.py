"""What `review` found, for a person at a terminal."""

from solidcoder.core.reviews import Review, Standing
from solidcoder.workflows.views import review_markup, wording
from solidcoder.workflows.views.terminal import Terminal

_COLOURS = {Standing.DIFFERS: "bold red", Standing.SAME: "green"}
_COLOURS |= {Standing.NOT_CHECKED: "yellow", Standing.INTENDED: "cyan"}


def show_review(terminal: Terminal, review: Review, *, with_stop: bool) -> None:
    for number, (shown, definitions) in enumerate(review.findings, 1):
        style = "cyan" if shown.intended else "red"
        place = f"{number}. {review_markup.names(definitions)} "
        terminal.say((place, "bold"), (review_markup.heading(shown), style))
        fields = {"input": shown.input, "before": shown.before, "after": shown.after}
        for label, text in (fields | {"detail": shown.detail, "intended": shown.intended}).items():
            if text:
                terminal.field(label, text, "   ")
        terminal.say("")
    for each in review.definitions:
        status = (f"{each.status:<13}", _COLOURS.get(each.status, "dim"))
        is_plain = each.status in (Standing.NEW, Standing.REMOVED)
        terminal.say(
            status, f"{each.path}::{each.name}", ("" if is_plain else f"  {each.reason}", "dim")
        )
    if others := review_markup.other_files(review):
        terminal.say(others)
    terminal.notes(review.notes)
    if review.stopped and with_stop:
        terminal.say(("Stopped early: ", "yellow"), review.stopped)
    terminal.say((review_markup.tally(review), "bold"))
    spent = f"{wording.spending(review.usage)}, {review.model}" if review.model else "no model"
    if review.definitions:
        terminal.say((f"{spent}, seed {review.seed}, {review.seconds:.0f} s", "dim"))
