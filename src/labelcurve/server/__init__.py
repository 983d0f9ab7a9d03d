"""The labelling page. Its modules and HTTP routes are private."""
