"""The argument LOG, and the flags that say how to read it."""

from pathlib import Path
from typing import Annotated

import typer

from counterflow.cli.flag import Flag, Many

Log = Annotated[
    list[Path],
    typer.Argument(
        metavar="LOG", help="An XES, OCEL, CSV, Excel, Parquet or zip file. Several are read as one."
    ),
]
READING = (
    Flag("study", "--study FILE", "Settings in a TOML file. Flags win over it.", Path),
    Flag("table", "--table", "LOG is already a situation table.", bool),
    Flag("case_column", "--case-column NAME", "The column of case ids. Repeats, to join columns.", Many),
    Flag("activity_column", "--activity-column NAME", "The column of activities. Repeats, to join.", Many),
    Flag(
        "timestamp_column",
        "--timestamp-column NAME",
        "The column of completion times. Repeats, to join.",
        Many,
    ),
    Flag("start_column", "--start-column NAME", "The column of start times. Repeats, to join.", Many),
    Flag("classifier", "--classifier NAME", "The XES classifier that names the activities."),
    Flag("object_type", "--object-type NAME", "The objects that are the cases of an OCEL."),
    Flag("date_format", "--date-format FORMAT", "How dates are written, as in %d/%m/%Y %H:%M."),
    Flag("timezone", "--timezone ZONE", "Where the process runs, as in Europe/Berlin."),
    Flag("encoding", "--encoding NAME", "The file's encoding, as in cp1252."),
)
