"""Adapters from a CI system to the pipeline."""
