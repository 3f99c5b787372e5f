"""One feature from its parents: forms, fitting, scoring and given equations."""
