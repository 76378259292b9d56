# A base that brings its own, newer Node keeps it.
FROM base AS runtime
RUN command -v node || add-packages nodejs
ENV PATH=$PATH:/opt/server/node_modules/.bin
