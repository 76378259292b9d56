FROM base AS runtime
RUN add-packages python3
ENV PATH=/opt/server/bin:$PATH PYTHONDONTWRITEBYTECODE=1

FROM runtime AS installer
RUN add-packages python3-venv

# The host's certificate reaches only this stage, which is not part of the image.
FROM installer AS install
COPY host /host
COPY requirements.txt /
# The root is read-only at run time, so Python could never cache what it compiles.
RUN . /host/environment \
 && python3 -m venv /opt/server \
 && pip install --quiet --no-cache-dir --no-compile --require-hashes -r /requirements.txt \
 && pip uninstall --quiet --yes pip \
 && python3 -m compileall -q -f -j 0 --invalidation-mode unchecked-hash /opt/server/lib

FROM runtime
COPY --from=install /opt/server /opt/server
