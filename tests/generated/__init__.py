"""Makes up programs with waste and hazards, and tries cuadvise on them. ../model/README.md says how."""
