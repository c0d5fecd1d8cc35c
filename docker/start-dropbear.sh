#!/bin/sh
set -eu
key=/etc/dropbear/dropbear_ed25519_host_key
[ -f "$key" ] || dropbearkey -t ed25519 -f "$key" | grep '^ssh-' >/etc/ssh/ssh_host_ed25519_key.pub
exec /bin/dropbear -F -E -r "$key"
