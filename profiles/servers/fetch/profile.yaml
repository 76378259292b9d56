description: Fetches web pages as Markdown (the official server)
runtime: python
network: bridge
utilities: [bash, sh, curl]
reading-tools: [fetch]
