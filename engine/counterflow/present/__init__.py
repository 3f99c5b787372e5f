"""Results as people read them: sentences, JSON, tables, figures and pages."""
