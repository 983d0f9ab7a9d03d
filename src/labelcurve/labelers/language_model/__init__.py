"""A language model that answers the findings' questions, on a server or in this process."""
