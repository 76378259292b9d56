description: Runs shell commands in the workspace
runtime: python
network: none
utilities: [bash, sh, rg, fd, git, curl, jq, sqlite3, tar, python3, pip, make]
edits-files: true
reading-tools: []
undumpable: true
