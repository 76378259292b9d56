description: Reads, searches and edits files (the official server)
runtime: node
network: none
utilities: [bash, sh, rg, fd, git]
# With no ARGS, it is given each folder that is mounted.
takes-folders: true
edits-files: true
reading-tools:
  - read_file
  - read_text_file
  - read_media_file
  - read_multiple_files
  - list_directory
  - list_directory_with_sizes
  - directory_tree
  - search_files
  - get_file_info
  - list_allowed_directories
