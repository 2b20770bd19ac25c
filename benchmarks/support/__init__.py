"""What the load benchmarks share: a real server on loopback, and judges who use it over HTTP."""
