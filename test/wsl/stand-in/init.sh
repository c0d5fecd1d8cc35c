#!/bin/sh
# A distro's first process. As in WSL, the distro stops $1 tenths of a second after the last process that wsl.exe
# started has gone, their orphans included.
set -eu
rm -f /usr/sbin/sshd
chmod 755 /usr/bin/wslpath /usr/local/bin/df
mkdir -p /mnt/c/Windows/System32
echo booted
limit=$1 idle=0
while [ "$idle" -lt "$limit" ]; do
  sleep 0.2
  # tini and this shell are always there.
  set -- /proc/[0-9]*
  if [ $# -gt 2 ]; then idle=0; else idle=$((idle + 2)); fi
done
