"""A backtest: learn on the earlier cases, and hold the predictions and the advice against the later ones."""
