# Every recipe starts with these steps, so all images share their layers.
ENV LANG=C.UTF-8
RUN printf '%s\n' '#!/bin/sh -e' 'export DEBIAN_FRONTEND=noninteractive' 'apt-get update -qq' \
      'apt-get install -y -qq -o Dpkg::Use-Pty=0 --no-install-recommends "$@" >/dev/null' \
      'rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /var/cache/apt/*.bin' \
      >/usr/local/sbin/add-packages \
 && chmod 755 /usr/local/sbin/add-packages \
 && add-packages bash ca-certificates
