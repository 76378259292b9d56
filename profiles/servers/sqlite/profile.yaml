description: Queries and changes one SQLite database
runtime: python
network: none
utilities: [bash, sh, sqlite3]
reading-tools: [read_query, list_tables, describe_table]
