# shellcheck shell=sh
# Reports the host's platform and what is installed on it. Writes nothing.

fact root "${vibex_root:?}"
for tool in cat chmod find gzip head id ln ls mkdir mktemp mv readlink rm rmdir tar tr uname wc; do
  command -v "$tool" >/dev/null || fact missing "$tool"
done
fact system "$(uname -sm)"
fact kernel "$(uname -r)"
vibex_find_machine
fact machine "${vibex_machine:?}"

# WSL 1 gives its own disk and a Windows drive the same type in `stat`, so ask the mount table.
if [ -n "${WSL_DISTRO_NAME-}" ]; then
  existing=$vibex_root
  while [ ! -d "$existing/" ]; do existing=${existing%/*}; done
  case $(df -PT "$existing/") in *" 9p "* | *" drvfs "* | *" virtiofs "*) fact windows-drive yes ;; esac
fi

if [ -f "$vibex_root/layout" ]; then fact layout "$(cat "$vibex_root/layout")"; fi
for name in layers versions machines staging; do
  path=$vibex_root/$name
  [ -e "$path" ] || continue
  # Cleaning deletes from these folders and programs run from them, so they must be ours.
  if [ ! -d "$path" ] || [ ! -f "$vibex_root/layout" ] || ! vibex_owns "$path"; then fact obstacle "$path"; fi
done

for layer in "$vibex_root"/layers/*; do
  if layer_is_complete "$layer"; then fact layer "${layer##*/}"; fi
done

state=$vibex_root/machines/$vibex_machine
if [ -d "$state" ]; then fact state yes; fi
for role in current previous; do
  [ -L "$state/$role" ] || continue
  target=$(readlink "$state/$role")
  fact "$role" "${target##*/}"
  if [ -L "$state/$role/compat" ]; then fact compat "$role"; fi
  whole=$role
  for file in vibex-server machine.sh manifest.json; do [ -s "$state/$role/$file" ] || whole=; done
  for link in runtime node_modules app; do layer_is_complete "$state/$role/$link" || whole=; done
  if [ -L "$state/$role/compat" ]; then layer_is_complete "$state/$role/compat" || whole=; fi
  fact whole "$whole"
done
for link in "$state"/in-use/*; do
  if is_running "$link"; then fact busy yes; fi
done
if { read -r server <"$state/run/server.pid"; } 2>/dev/null && is_running "$state/in-use/$server"; then
  for note in "$state"/run/commands/*; do
    if [ -e "$note" ]; then fact command "${note##*/}"; fi
  done
fi
if [ -e "$state/pin" ]; then fact pinned yes; fi
if [ -f "$state/failed" ]; then fact failed "$(cat "$state/failed")"; fi
exit 0
