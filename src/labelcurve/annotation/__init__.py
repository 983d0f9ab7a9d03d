"""The ledger, picking reports, and the files that experts fill in."""
