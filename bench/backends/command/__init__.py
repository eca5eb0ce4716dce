"""Cases that are commands: built once for each side, then run alone or in alternation with the base's."""
