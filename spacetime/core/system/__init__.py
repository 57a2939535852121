"""Files, clocks and warnings: what the package needs of the machine."""
