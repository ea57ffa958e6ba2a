"""A SAC run: its arena, teacher, validation, log and checkpoints."""
