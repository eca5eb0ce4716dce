"""What can be measured. Each folder prepares, checks and samples one kind of case."""
