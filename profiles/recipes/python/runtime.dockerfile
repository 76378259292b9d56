# A base that brings its own, newer Python keeps it.
FROM base AS runtime
RUN command -v python3 || add-packages python3
ENV PATH=/opt/server/bin:$PATH PYTHONDONTWRITEBYTECODE=1
