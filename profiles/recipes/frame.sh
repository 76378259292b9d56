# shellcheck shell=bash
# Runs a runtime's install in a throw-away container, so that the host's certificates and mirror
# credentials in /host never enter a layer. It prints a tar file of /opt/server, or else the list
# of dependencies if the install left one for a lock.
#
# /host/request.json says what to install. An install answers on stderr, with lines that start with
# "install: ". It exits with 75 after "install: wants compiler" or "install: wants VERSION", to be
# run again in an image that has a compiler or that version of the runtime.
set -eu
exec 3>&1 >&2

export HOME=/tmp/home
mkdir $HOME
if [ -f /host/ca.pem ]; then
  cat /etc/ssl/certs/ca-certificates.crt /host/ca.pem >/host/bundle.pem
  export PIP_CERT=/host/bundle.pem SSL_CERT_FILE=/host/bundle.pem GIT_SSL_CAINFO=/host/bundle.pem
  export NODE_EXTRA_CA_CERTS=/host/ca.pem
fi

cd /host/recipe
if [ -f install.js ]; then node install.js; else python3 -B install.py; fi

if [ -f /host/dependencies.json ]; then exec cat /host/dependencies.json >&3; fi
tar --create --directory /opt/server --owner 0 --group 0 --numeric-owner --mode 'a+rX,go-w,a-s' . >&3
