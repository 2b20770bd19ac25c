"""Error spans: ESA and MQM."""
