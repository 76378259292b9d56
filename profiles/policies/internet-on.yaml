# Any host at a public address, through the gate.
network: {mode: public}
