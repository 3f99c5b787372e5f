"""How far to trust a report, for a reader who knows no statistics: from similar cases, and from later ones."""

from collections import Counter
from dataclasses import dataclass

from counterflow.errors import InputError
from counterflow.present.blocks import Block, Paragraph
from counterflow.present.check import CheckView
from counterflow.present.context import Context
from counterflow.present.phrases import counted, listed
from counterflow.questions.check.results import Standing
from counterflow.questions.evidence.findings import Verdict

# The check explains a quarter as many cases as the report, within these bounds, so that it adds little time.
_FEWEST_CHECKED, _MOST_CHECKED = 40, 200
_CAUTION = "A log cannot rule out a cause that it does not record, so try a change on a few cases first."
_SIMILAR = {
    Verdict.AGREES: "bear it out for {:,}",
    Verdict.UNCLEAR: "leave it open for {:,}",
    Verdict.NONE: "are too few to tell for {:,}",
    Verdict.CONTRADICTS: "contradict it for {:,}",
}
_LATER = {
    Standing.HELD: "Advice learned from the earlier cases alone held up on the later ones.",
    Standing.PARTLY: "Advice learned from the earlier cases alone held up only in part on the later ones.",
    Standing.FAILED: "Advice learned from the earlier cases alone failed on the later ones.",
    Standing.UNCLEAR: "A check on the later cases could not tell whether such advice holds.",
}


@dataclass(frozen=True)
class Trust:
    headline: str
    tone: str
    text: str
    check: list[Block]


def trust(context: Context, verdicts: Counter[Verdict], explained: int, whole_log: bool) -> Trust | None:
    """None where nothing is advised. `verdicts` are on each case's first explanation."""
    if not verdicts.total() or context.correlational:
        return None
    similar = listed(words.format(verdicts[key]) for key, words in _SIMILAR.items() if verdicts[key])
    said = [f"There is advice for {counted(verdicts.total(), context.noun)}. Similar real cases {similar}."]
    if explained == 1:
        said = [f"Similar real cases {_SIMILAR[next(iter(verdicts))].removesuffix(' for {:,}')}."]
    standing, blocks = _checked(context, explained) if whole_log else (None, [])
    if whole_log:
        said.append(_LATER[standing] if standing else "It could not be checked on later cases.")
    borne_out = 2 * verdicts[Verdict.AGREES] > verdicts.total()
    return Trust(*_headline(borne_out, standing), " ".join([*said, _CAUTION]), blocks)


def _checked(context: Context, explained: int) -> tuple[Standing | None, list[Block]]:
    try:
        found = context.details.check(min(max(explained // 4, _FEWEST_CHECKED), _MOST_CHECKED))
    except InputError as refusal:
        return None, [Paragraph(str(refusal))]
    return found.standing, CheckView(found, context.target.name, context.goal.words, context.noun).blocks()


def _headline(borne_out: bool, standing: Standing | None) -> tuple[str, str]:
    if standing is Standing.FAILED:
        return "Do not act on this advice yet.", "bad"
    if standing is Standing.HELD and borne_out:
        return "This advice is well supported.", "good"
    if borne_out or standing in (Standing.HELD, Standing.PARTLY):
        return "This advice is partly supported.", "fair"
    return "This advice rests mostly on the model.", "fair"
