# Every key of the settings that needs no other file.
engine: docker
registry: registry.example.test:5000/team
build:
  base: "debian:13-slim"
  network: host  # for a proxy on this machine
  ca-cert:
