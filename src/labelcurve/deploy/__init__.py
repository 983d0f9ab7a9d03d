"""The model folder, and labelling an archive."""
