#!/bin/sh
# wslpath -u PATH, for a path on a drive.
root=$(sed -n 's/^root *= *//p' /etc/wsl.conf 2>/dev/null)
mount=${root:-/mnt/}$(printf '%.1s' "$2" | tr '[:upper:]' '[:lower:]')
if [ ! -d "$mount" ]; then
  printf 'wslpath: %s\n' "$2" >&2
  exit 1
fi
printf '%s%s\n' "$mount" "${2#?:}" | tr '\134' /
