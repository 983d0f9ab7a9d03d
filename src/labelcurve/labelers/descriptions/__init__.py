"""Label reports by how close their wording is to each finding's description."""
