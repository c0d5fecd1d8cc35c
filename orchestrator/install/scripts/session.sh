# shellcheck shell=sh
# The functions that run a client's requests in one `sh`. Sent once, before the first request.
# Names start with `vibex_` because assigning to a name that the user exports would change it for their shells.

# A startup file that ends in `exec zsh` leaves zsh reading this in place of sh.
if [ -n "${ZSH_VERSION-}" ]; then emulate sh; fi

# A marker always starts a line, whatever was printed before it.
vibex_print_marker() { printf '\n%s %s\n' "$vibex_marker" "$1"; }

# vibex_run MARKER SCRIPT [ARGUMENT...]
# The script runs in a subshell and cannot read the session's input, except through vibex_receive.
vibex_run() {
  vibex_marker=$1 vibex_script=$2
  shift 2
  vibex_print_marker stdout
  {
    vibex_errors=$(eval "$vibex_script" 2>&1 >&3)
    vibex_status=$?
  } 3>&1 4<&0 </dev/null
  vibex_print_marker stderr
  printf '%s' "$vibex_errors"
  vibex_print_marker "exit $vibex_status"
}

# vibex_receive NAME BYTES
# Asks the client for a payload and prints it. `sh` buffers its input, so the client sends nothing until it is asked.
vibex_receive() {
  vibex_print_marker "send $1" >&3
  head -c "$2" <&4
}

# Follows every request that may take a payload. The client repeats the marker once it has the reply, so any other
# line is left over from a payload, and must not be read as commands.
vibex_expect_marker() {
  IFS= read -r vibex_line && [ "$vibex_line" = "$vibex_marker" ] || exit 1
}

# vibex_bridge MARKER LAUNCHER
vibex_bridge() {
  vibex_marker=$1
  vibex_print_marker stdout
  if [ ! -x "$2" ]; then
    vibex_print_marker "exit 127"
  elif "$2" running </dev/null; then
    vibex_print_marker bridge
    exec "$2" bridge
  else
    vibex_print_marker "exit 1"
  fi
}
