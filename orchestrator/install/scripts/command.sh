# shellcheck shell=sh
# Runs a vibex-server command. Arguments: PAYLOAD_BYTES (or nothing) LAUNCHER ARGUMENT...

vibex_bytes=$1
shift
[ -x "$1" ] || exit 99
if [ -z "$vibex_bytes" ]; then exec "$@" 3>&- 4<&-; fi
vibex_receive stdin "$vibex_bytes" | {
  "$@" 3>&- 4<&-
  vibex_status=$?
  cat >/dev/null
  exit "$vibex_status"
}
