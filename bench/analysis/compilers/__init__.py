"""Offline compilers: from source to PTX, and from PTX to the resources that it takes."""
