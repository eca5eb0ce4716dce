"""The process that opens devices and runs a suite's code. It imports no more than it must."""
