# A base that brings its own Python keeps it.
RUN command -v python3 || add-packages python3
