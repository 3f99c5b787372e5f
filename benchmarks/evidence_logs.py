"""The public logs, and two questions that the owner of each would ask."""

import argparse
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.speed import DATA
from counterflow import Study


@dataclass(frozen=True)
class Log:
    file: str
    questions: tuple[tuple[str, str], ...]  # targets and goals; the first is the case's duration
    waited_for: str  # the step whose wait a planted coin halves
    reading: dict = field(default_factory=dict)


LOGS = {
    "fines": Log(
        "road_fines.xes.gz",
        (
            ("duration()", "<= 365d"),
            ("count(Send for Credit Collection)", "<= 0"),
            ("outcome(Payment, Send for Credit Collection)", "== Payment"),
            ("between(Create Fine, Send Fine)", "<= 90d"),
        ),
        "Send Fine",
    ),
    "helpdesk": Log(
        "helpdesk.xes.gz",
        (("duration()", "<= 40d"), ("between(Assign seriousness, Resolve ticket)", "<= 7d")),
        "Resolve ticket",
    ),
    "sepsis": Log(
        "sepsis.xes.gz",
        (("duration()", "<= 7d"), ("between(ER Sepsis Triage, IV Antibiotics)", "<= 1h")),
        "Release A",
    ),
    "domestic": Log(
        "bpic2020_domestic.xes.gz",
        (("duration()", "<= 10d"), ("between(Declaration SUBMITTED by EMPLOYEE, Request Payment)", "<= 7d")),
        "Payment Handled",
    ),
    "prepaid": Log(
        "bpic2020_prepaid.xes.gz",
        (
            ("duration()", "<= 30d"),
            ("between(Request For Payment SUBMITTED by EMPLOYEE, Payment Handled)", "<= 10d"),
        ),
        "Payment Handled",
    ),
    "loans": Log(
        "bpic2012.xes.gz",
        (("duration()", "<= 14d"), ("outcome(A_APPROVED, A_CANCELLED, A_DECLINED)", "!= A_CANCELLED")),
        "W_Nabellen offertes",
    ),
    "incidents": Log(
        "bpic2013_incidents.xes.gz", (("duration()", "<= 10d"), ("handovers()", "<= 2")), "Completed"
    ),
    "receipt": Log(
        "receipt.xes.gz",
        (("duration()", "<= 2d"), ("between(deadline, enddate)", "<= 0d")),
        "T02 Check confirmation of receipt",
    ),
    "purchasing": Log(
        "purchasing.csv",
        (("duration()", "<= 21d"), ("between(Create Purchase Requisition, Create Purchase Order)", "<= 14d")),
        "Analyze Request for Quotation",
    ),
    "refund": Log(
        "refund.csv",
        (("duration()", "<= 30d"), ("between(Order created, Product received)", "<= 14d")),
        "Product received",
        {"case_column": "Order Nr.", "activity_column": "Status"},
    ),
    "credentials": Log(
        "academic_credentials.csv.gz",
        (("duration()", "<= 14d"), ("between(Radicar Solicitud Homologacion, Validar solicitud)", "<= 2d")),
        "Validar solicitud",
    ),
}


def parser(description):
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    made.add_argument("--logs", nargs="+", choices=LOGS, default=list(LOGS))
    made.add_argument("--cases", type=int, default=60, help="cases asked about per question")
    made.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "counterflow-logs"))
    return made


def parquet(name, cache):
    """The log, converted on first use."""
    path = cache / f"{name}.parquet"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        Study(DATA / "logs" / LOGS[name].file, **LOGS[name].reading).convert(path)
    return path


def some_missed(study, count):
    """Ids of finished cases that missed the goal, the same ones under every seed."""
    missed = study.missed().to_frame().dropna(subset="observed")["case"].unique()
    return np.random.default_rng(0).permutation(np.sort(missed))[:count].tolist()
