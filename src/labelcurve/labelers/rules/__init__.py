"""The rule labeler: one engine, with rule sets as YAML."""
