"""The parts of benchmarks/speed.py. Each is a function from a `Bench` to rows of the table."""
