# shellcheck shell=bash
# Runs a runtime's install.sh in a throw-away container, so that the host's certificates and mirror
# credentials in /host never enter a layer. Prints the package's version on a line, then a tar file.
set -eu
exec 3>&1 >&2

fail() {
  echo "install: $*"
  exit 1
}

export HOME=/tmp/home
mkdir $HOME
if [ -f /host/ca.pem ]; then
  cat /etc/ssl/certs/ca-certificates.crt /host/ca.pem >/host/bundle.pem
  export PIP_CERT=/host/bundle.pem SSL_CERT_FILE=/host/bundle.pem NODE_EXTRA_CA_CERTS=/host/bundle.pem
fi
export PIP_CONFIG_FILE=/host/pip.conf

cd /host/recipe
# shellcheck source=/dev/null
. ./install.sh

version=$(head -c 64 /opt/server/version 2>/dev/null | tr -cd 'A-Za-z0-9.+!_-')
echo "$version" >&3
tar --create --directory /opt/server --owner 0 --group 0 --numeric-owner --mode 'a+rX,go-w,a-s' . >&3
