"""Files and DataFrames, read into one columnar `EventLog`."""
