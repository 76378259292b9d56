# The usual version is Debian's, which a base with a Python of its own may lack.
RUN test -x /usr/bin/python3 || add-packages python3
