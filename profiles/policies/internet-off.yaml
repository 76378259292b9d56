# No network at all.
network: {mode: none, allow: null}
