"""Builds programs on the model, lets cuadvise patch them, and compares what they do."""
