#!/bin/sh
# A distro's first process. As in WSL, the distro stops $1 tenths of a second after the last process that wsl.exe
# started has gone, their orphans included.
set -eu
rm -f /usr/sbin/sshd /run/stopping
chmod 755 /usr/bin/wslpath /usr/local/bin/df
mkdir -p /mnt/c/Windows/System32
echo booted
limit=$1 idle=0
while :; do
  sleep 0.2
  idle=$((idle + 2))
  # A call that comes too late to be seen below finds this file, and starts nothing.
  [ "$idle" -lt "$limit" ] || : >/run/stopping
  # tini and this shell are always there.
  set -- /proc/[0-9]*
  if [ $# -gt 2 ]; then
    idle=0
    [ ! -e /run/stopping ] || rm /run/stopping
  fi
  [ "$idle" -lt "$limit" ] || exit 0
done
