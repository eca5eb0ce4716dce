"""From a program or a source file to a suite."""
