description: Fetches web pages as Markdown (the official server)
runtime: python
network: public
# Behind the gate every name has a loopback address, and the gate checks the real one.
gate-args: [--allow-private-ips]
utilities: [bash, sh, curl]
reading-tools: [fetch]
