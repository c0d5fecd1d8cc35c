# shellcheck shell=sh
# Argument: `pin` or `unpin`.

vibex_find_machine
state=${vibex_root:?}/machines/${vibex_machine:?}
[ -L "$state/current" ] || refuse absent
if [ "$1" = pin ]; then true >"$state/pin"; else rm -f "$state/pin" "$state/failed"; fi
