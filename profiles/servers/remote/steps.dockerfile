COPY *.mjs /opt/server/
RUN for command in log-in log-out; do \
      printf '#!/bin/sh\nexec node /opt/server/main.mjs %s "$@"\n' $command >/usr/local/bin/$command; \
    done \
 && chmod 755 /usr/local/bin/log-in /usr/local/bin/log-out
ENTRYPOINT ["node", "/opt/server/main.mjs"]
