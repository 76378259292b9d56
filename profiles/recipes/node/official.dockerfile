# This step comes first so that all versions of Node share it.
RUN add-packages git libatomic1 libstdc++6
COPY --from=official /usr/local /opt/node
# A base that brings its own Node keeps it.
RUN for program in node npm npx; do \
      command -v $program >/dev/null || ln -s /opt/node/bin/$program /usr/local/bin/; \
    done
