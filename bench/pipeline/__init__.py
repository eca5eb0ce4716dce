"""The whole job, for any CI system: measure or read, judge, report, store. `run` has the order."""
