"""The report: one page that needs no other file. Its script only shows what is finished here."""

from counterflow.present.report.page import Report, model_report, what_if_report

__all__ = ["Report", "model_report", "what_if_report"]
