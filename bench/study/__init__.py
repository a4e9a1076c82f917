"""The studies that bench/studies.py runs: a frame, and a module for each group."""
