RUN python3 -c 'import ensurepip' 2>/dev/null || add-packages python3-venv
