"""The way in for every log and table."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
from lxml import etree

from counterflow.errors import InputError
from counterflow.log.event_log import EventLog
from counterflow.question.settings import Reading

_DEFAULT = Reading()


def read_table(source, reading=_DEFAULT):
    frame = _load(source)
    return pd.DataFrame({n: _typed(frame[n], n) for n in frame})


def read_log(source, reading=_DEFAULT):
    if isinstance(source, EventLog):
        return source
    frame = read_table(source, reading).rename(
        columns={
            "Case ID": "case:concept:name",
            "Activity": "concept:name",
            "Resource": "org:resource",
            "Role": "org:role",
            "Complete Timestamp": "time:timestamp",
            "Start Timestamp": "start_timestamp",
        }
    )
    frame.columns = [n.replace("(case) ", "case:") for n in frame]
    events = len(frame)
    if "lifecycle:transition" in frame:
        frame = frame[frame.pop("lifecycle:transition").astype(str).str.lower() == "complete"]
    frame["_case"], ids = pd.factorize(frame.pop("case:concept:name").astype(str))
    frame = frame.sort_values(["_case", "time:timestamp"], kind="stable").reset_index(drop=True)
    case = frame.pop("_case").to_numpy()
    end = frame.pop("time:timestamp").astype("int64").to_numpy()
    has_starts = "start_timestamp" in frame
    start = frame.pop("start_timestamp").astype("int64").to_numpy() if has_starts else end
    activity, names = pd.factorize(frame.pop("concept:name").astype(str))
    offsets = np.searchsorted(case, np.arange(len(ids) + 1))
    own = [n for n in frame if n.startswith("case:")]
    cases = frame[own].iloc[offsets[:-1]].reset_index(drop=True).rename(columns=lambda n: n[5:])
    name = Path(source).name if isinstance(source, str | Path) else "the DataFrame"
    return EventLog(
        name,
        np.array(ids, dtype=object),
        offsets,
        np.minimum.reduceat(start, offsets[:-1]),
        end[offsets[1:] - 1],
        tuple(names),
        activity.astype(np.int32),
        start,
        end,
        has_starts,
        np.zeros(len(end), bool),
        np.zeros(len(end), np.int32),
        frame.drop(columns=own),
        cases,
        events,
    )


def _load(source):
    if isinstance(source, pd.DataFrame):
        return source.reset_index(drop=True)
    path = Path(source)
    if not path.is_file():
        raise InputError(f"There is no file {path}. Check the path.")
    if ".xes" not in path.suffixes:
        return pd.read_csv(path, dtype=str, sep="\t" if path.suffix == ".txt" else ",")
    rows = []
    for _, trace in etree.iterparse(
        (gzip.open if path.suffix == ".gz" else open)(path, "rb"), tag="{*}trace"
    ):
        own = {f"case:{a.get('key')}": a.get("value") for a in trace if a.get("key")}
        rows += [own | {a.get("key"): a.get("value") for a in e} for e in trace.iterchildren("{*}event")]
        trace.clear()
    return pd.DataFrame(rows)


def _typed(column, name):
    if name in ("case", "case:concept:name", "Case ID", "org:resource"):
        return column.astype("str").astype("category")
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True).dt.as_unit("us")
    if set(column.dropna().astype(str).str.lower().unique()) <= {"true", "false"}:
        return column.astype(str).str.lower().map({"true": True, "false": False}).astype("boolean")
    try:
        return column.astype(float)
    except ValueError:
        try:
            return pd.to_datetime(column.astype("str"), utc=True, format="ISO8601").dt.as_unit("us")
        except ValueError:
            return column.astype("category")
