"""Whatever labels reports without training, and the Labeler type."""
