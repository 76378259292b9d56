description: Connects to a remote server; give its https:// URL as SERVER
runtime: node
network: none
utilities: [bash, sh, log-in, log-out]
