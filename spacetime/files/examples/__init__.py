"""Files of examples: JSON lines, CSV and TSV, and the formats of FLaRe and ARC."""
