# shellcheck shell=sh
# Removes the versions and layers that no machine needs.
# Arguments: the release that failed here (or nothing), then the ids of versions that this client is done installing.

failed=$1
shift
[ -f "${vibex_root:?}/layout" ] || exit 0
vibex_find_machine
state=$vibex_root/machines/${vibex_machine:?}
# Creating the staging folder can fail on a full disk. Carry on without it, because cleaning frees space.
open_staging 2>/dev/null

# Moves a folder away before deleting it, so that no other process sees it half deleted.
remove() {
  if [ -d "${staging:?}" ] && mv "$1" "$staging/" 2>/dev/null; then set -- "$staging/${1##*/}"; fi
  rm -rf "$1"
}

# is_linked NAME LINK...
is_linked() {
  name=$1
  shift
  for link; do
    if [ -L "$link" ] && target=$(readlink "$link") && [ "${target##*/}" = "$name" ]; then return 0; fi
  done
  return 1
}

if [ -n "$failed" ] && [ -L "$state/current" ]; then echo "$failed" >"$state/failed"; fi
for id; do rm -f "$vibex_root/versions/$id/pending"; done
for link in "$state"/in-use/*; do
  case $link in *.new) ;; *) is_running "$link" || rm -f "$link" ;; esac
done

for version in "$vibex_root"/versions/*; do
  [ -d "$version" ] || continue
  # Another client may be uploading it still.
  if [ -n "$(find "$version/pending" -mmin -360 2>/dev/null)" ]; then continue; fi
  # Check in the order in which an upgrade moves a version: current, then trial.json (the upgrade's journal), then
  # previous. Otherwise a concurrent upgrade could move it past these checks.
  is_linked "${version##*/}" "$vibex_root"/machines/*/current && continue
  case $(cat "$vibex_root"/machines/*/trial.json 2>/dev/null) in *\""${version##*/}"\"*) continue ;; esac
  is_linked "${version##*/}" "$vibex_root"/machines/*/previous "$vibex_root"/machines/*/in-use/* || remove "$version"
done
for layer in "$vibex_root"/layers/*; do
  [ -d "$layer" ] || continue
  is_linked "${layer##*/}" "$vibex_root"/versions/*/* || remove "$layer"
done

# If no version is left, remove every empty folder.
rm -rf "$staging"
if rmdir "$vibex_root/versions" 2>/dev/null || [ ! -e "$vibex_root/versions" ]; then
  if [ -L "$state/run" ] && rmdir "$(readlink "$state/run")" 2>/dev/null; then rm -f "$state/run"; fi
  rmdir "$state/run" "$state" "$vibex_root/machines" "$vibex_root/layers" "$vibex_root/staging" 2>/dev/null
  if [ ! -e "$vibex_root/machines" ] && [ ! -e "$vibex_root/layers" ] && [ ! -e "$vibex_root/staging" ]; then
    rm -f "$vibex_root/layout"
    rmdir "$vibex_root" 2>/dev/null
  fi
fi
exit 0
