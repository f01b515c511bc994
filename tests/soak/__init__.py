"""Seeded random programs and tiny fields in full, against Sage. See `python tests/soak --help`."""
