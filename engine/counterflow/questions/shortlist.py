"""Which answers a page of bounded size keeps, which it features, and how the other cases stand."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum
from hashlib import blake2b

from counterflow.questions.choosing import worst
from counterflow.questions.evidence.findings import Verdict
from counterflow.questions.inquiry import Inquiry
from counterflow.questions.results import Answer, Status
from counterflow.questions.tally import judged, missed

_MOST_FEATURED = 4


class Standing(StrEnum):
    """Of a case that a page does not list."""

    MET = "met"
    MISSED = "missed"
    RUNNING = "running"
    UNJUDGED = "unjudged"  # the log lacks its target, or `where` leaves it out


class Shortlist:
    """Takes answers batch by batch, and keeps `most` of them: half the worst, and half a random sample."""

    def __init__(self, inquiry: Inquiry, most: int) -> None:
        self._inquiry, self._most = inquiry, most
        self._kept: list[Answer] = []
        self.seen = 0
        self.verdicts: Counter[Verdict] = Counter()  # of the evidence on each answer's first explanation
        self._by_lever: defaultdict[str, Counter[Verdict]] = defaultdict(Counter)

    def add(self, answers: Iterable[Answer]) -> None:
        for answer in answers:
            self.seen += 1
            self.verdicts.update(each.outcome.evidence.verdict for each in answer.explanations[:1])
            outcomes = (each.outcome for each in reversed(answer.explanations))
            firsts = {
                change.feature.name: each.evidence.verdict for each in outcomes for change in each.changes
            }
            for name, verdict in firsts.items():
                self._by_lever[name][verdict] += 1
            self._kept.append(answer)
        if len(self._kept) > 3 * self._most:
            self._kept = self._by_turns()

    def borne_out(self, lever: str) -> float:
        """Of the answers that advise a lever, the share where similar cases agree with the first that has it."""
        return self._by_lever[lever][Verdict.AGREES] / max(self._by_lever[lever].total(), 1)

    def answers(self) -> list[Answer]:
        """The worst and a random one by turns, so that any first few of them hold both."""
        return self._by_turns()[: self._most]

    def featured(self, answers: Sequence[Answer]) -> list[Answer]:
        """The worst of the cases that can be helped most, and first those that show another lever."""
        helped = worst([each for each in answers if each.explanations], self._inquiry.goal, len(answers))
        helped.sort(key=lambda answer: (answer.situation.running, answer.status is not Status.REACHED))
        by_lever: dict[str, Answer] = {}
        for answer in helped:
            changes = answer.explanations[0].outcome.changes
            if len(levers := {(change.choice or change.feature).name for change in changes}) == 1:
                by_lever.setdefault(levers.pop(), answer)
        rows = {each.situation.row: each for each in [*by_lever.values(), *helped[:_MOST_FEATURED]]}
        return list(rows.values())[:_MOST_FEATURED]

    def ranked(self, answers: Sequence[Answer]) -> list[Answer]:
        """Those that can be helped most come first, and among them the worst."""
        by_gap = worst(answers, self._inquiry.goal, len(answers))
        return sorted(by_gap, key=lambda answer: list(Status).index(answer.status))

    def standings(self) -> dict[str, Standing]:
        """Of every case in the log. One with several situations has met the goal only if none missed it."""
        table, log = self._inquiry.table, self._inquiry.log
        found = dict.fromkeys(log.case_ids if log else table.cases, Standing.UNJUDGED)
        masks = judged(table), ~table.finished, missed(table, self._inquiry.goal)
        for standing, mask in zip((Standing.MET, Standing.RUNNING, Standing.MISSED), masks, strict=True):
            found |= dict.fromkeys(table.cases[mask], standing)
        return found

    def _by_turns(self) -> list[Answer]:
        sample = heapq.nsmallest(self._most, self._kept, key=self._lot)
        pairs = zip(worst(self._kept, self._inquiry.goal, self._most), sample, strict=True)
        return list({each.situation.row: each for pair in pairs for each in pair}.values())

    def _lot(self, answer: Answer) -> bytes:
        """The same whatever the batches and the order of the file."""
        key = f"{self._inquiry.settings.seed}/{answer.situation.number}/{answer.situation.case}"
        return blake2b(key.encode(errors="replace"), digest_size=8).digest()
