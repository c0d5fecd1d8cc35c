#!/bin/sh
# Starts this version of vibex-server. It lies in the version's folder, beside links to the layers.

vibex_version=$(CDPATH='' cd -P -- "${0%/*}" && pwd -P) || exit 1
vibex_root=${vibex_version%/versions/*}
# shellcheck source=orchestrator/install/scripts/machine.sh
. "$vibex_version/machine.sh"
vibex_find_machine
vibex_state=$vibex_root/machines/$vibex_machine
vibex_run=$vibex_state/run

# A guess that costs no start of Node. It errs towards "running", which the bridge then finds out for certain.
if [ "${1-}" = running ]; then
  [ -S "$vibex_run/server.sock" ] || exit 1
  { read -r vibex_pid <"$vibex_run/server.pid"; } 2>/dev/null || exit 0
  kill -0 "$vibex_pid" 2>/dev/null || exit 1
  { read -r vibex_line <"/proc/$vibex_pid/stat"; } 2>/dev/null || exit 0
  case $vibex_line in *"(vibex-server) "[!Z]*) exit 0 ;; *) exit 1 ;; esac
fi

# A socket's address holds 103 bytes at most, 21 of which are kept for its name, and many network file systems hold
# no sockets. Then `run` is a link to a private folder elsewhere.
vibex_make_run() {
  if [ "$(printf '%s' "$vibex_run" | wc -c)" -le 82 ] && vibex_is_local "$vibex_state"; then
    mkdir -m 700 "$vibex_run" 2>/dev/null || [ -d "$vibex_run" ]
    return
  fi
  for vibex_base in /var/tmp /tmp /dev/shm; do
    vibex_short=$(mktemp -d "$vibex_base/vibex-remote.XXXXXXXX" 2>/dev/null) || continue
    # Of several that start at once, one makes the link.
    ln -sn "$vibex_short" "$vibex_run" 2>/dev/null || rmdir "$vibex_short"
    return
  done
  echo "No folder for sockets: /var/tmp, /tmp and /dev/shm are not writable." >&2
  return 1
}

vibex_note_machine
[ -d "$vibex_state" ] || mkdir -m 700 "$vibex_state" 2>/dev/null || [ -d "$vibex_state" ] || mkdir -m 700 "$vibex_state" || exit 1
if [ -L "$vibex_run" ]; then
  vibex_short=$(readlink "$vibex_run")
  # Temporary folders get emptied, and another user may have taken the name since.
  [ -e "$vibex_short" ] || mkdir -m 700 "$vibex_short" 2>/dev/null
  vibex_is_ours "$vibex_short" || rm -f "$vibex_run"
fi
[ -d "$vibex_run" ] || vibex_make_run || exit 1
if [ -L "$vibex_run" ]; then vibex_run=$(readlink "$vibex_run"); fi

# What the user has set for their own Node and libraries must not reach ours. The server gives it back to their shells.
for vibex_name in \
  NODE_OPTIONS NODE_PATH NODE_ENV NODE_DEBUG NODE_DEBUG_NATIVE NODE_EXTRA_CA_CERTS NODE_ICU_DATA NODE_V8_COVERAGE \
  NODE_COMPILE_CACHE NODE_DISABLE_COMPILE_CACHE NODE_REDIRECT_WARNINGS NODE_PENDING_DEPRECATION NODE_USE_ENV_PROXY \
  NODE_CHANNEL_FD NODE_UNIQUE_ID UV_THREADPOOL_SIZE UV_USE_IO_URING OPENSSL_CONF OPENSSL_MODULES ICU_DATA \
  MALLOC_ARENA_MAX LD_PRELOAD LD_LIBRARY_PATH LD_AUDIT LD_DEBUG DYLD_LIBRARY_PATH DYLD_INSERT_LIBRARIES; do
  eval "if [ -n \"\${$vibex_name+set}\" ]; then export VIBEX_USER_$vibex_name=\"\$$vibex_name\"; unset $vibex_name; fi"
done
# glibc would give each thread a heap of its own, and each heap keeps megabytes that were freed.
export MALLOC_ARENA_MAX=1
export VIBEX_VERSION_DIR="$vibex_version" VIBEX_STATE_DIR="$vibex_state" VIBEX_RUN_DIR="$vibex_run"

# With links preserved, `node_modules` is found beside `app` in this folder, and not beside the app's layer.
# A small young generation saves about 12 MB between server and keeper after a flood.
# The path to openssl.cnf that this Node was built with may be anybody's on this host.
set -- "$vibex_version/runtime/bin/node" --preserve-symlinks --preserve-symlinks-main --max-semi-space-size=2 \
  --expose-gc --openssl-config=/dev/null "$vibex_version/app/main.js" "$@"
if [ -L "$vibex_version/compat" ]; then
  exec "$vibex_version/compat/ld.so" --library-path "$vibex_version/runtime/lib:$vibex_version/compat" "$@"
fi
exec "$@"
