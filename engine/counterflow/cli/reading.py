"""The argument LOG, and the flags that say how to read it."""

from pathlib import Path
from typing import Annotated

import typer

from counterflow.cli.flag import Flag

Log = Annotated[Path, typer.Argument(metavar="LOG", help="An XES, CSV, Excel or Parquet file.")]
READING = (
    Flag("study", "--study FILE", "Settings in a TOML file. Flags win over it.", Path),
    Flag("table", "--table", "LOG is already a situation table.", bool),
    Flag("case_column", "--case-column NAME", "The column of case ids."),
    Flag("activity_column", "--activity-column NAME", "The column of activities."),
    Flag("timestamp_column", "--timestamp-column NAME", "The column of completion times."),
    Flag("start_column", "--start-column NAME", "The column of start times."),
    Flag("date_format", "--date-format FORMAT", "How dates are written, as in %d/%m/%Y %H:%M."),
    Flag("encoding", "--encoding NAME", "The file's encoding, as in cp1252."),
)
