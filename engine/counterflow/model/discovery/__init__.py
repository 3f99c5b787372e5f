"""What may cause what: knowledge, time order and discovery."""
