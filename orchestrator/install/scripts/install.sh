# shellcheck shell=sh
# Puts a version's folder and its layers in place, without making it current.
# Arguments: LAYOUT VERSION_ID LAUNCHER MACHINE_SCRIPT MANIFEST REPLACE, then LINK:SHA256:BYTES:UNPACKED_KB for each layer.
# No lock is needed: everything is built in a staging folder and then renamed. The loser of a race discards its copy.

layout=$1 id=$2 launcher=$3 machine_script=$4 manifest=$5 replace=$6
shift 6
version=${vibex_root:?}/versions/$id

split_layer() {
  link=${1%%:*} kilobytes=${1##*:} sha=${1#*:}
  bytes=${sha#*:}
  sha=${sha%%:*} bytes=${bytes%:*}
}

# Writes through `cat`, because dash's own printf reports a full disk as "I/O error".
write_file() { printf '%s' "$2" | cat >"$1"; }

needs_upload() { [ -n "$replace" ] || ! layer_is_complete "$vibex_root/layers/$sha"; }

free_kilobytes() {
  free=
  for field in $(df -Pk "$vibex_root" 2>/dev/null); do
    case $field in [0-9]*%) free=$before ;; esac
    before=$field
  done
  echo "$free"
}

# Copies its input to its output, and writes the SHA-256 to $staging/sum. A host with no tool for that relies on
# gzip's own checksum and on the client's check of the archive.
copy_and_hash() {
  for hasher in sha256sum 'shasum -a 256'; do
    if command -v "${hasher%% *}" >/dev/null && command -v tee >/dev/null && mkfifo "${staging:?}/pipe" 2>/dev/null; then
      $hasher <"$staging/pipe" >"$staging/sum" &
      tee "$staging/pipe"
      wait
      rm -f "$staging/pipe"
      return
    fi
  done
  echo "$sha" >"$staging/sum"
  cat
}

# Each stage reads its input to the end even when it fails, so that no payload bytes are left on the shell's stdin.
unpack() {
  vibex_receive "$sha" "$bytes" | {
    copy_and_hash
    cat >/dev/null
  } | {
    gzip -dc || echo gzip >&5
    cat >/dev/null
  } | {
    (cd "$staging/$sha" && tar -xmof -) || echo tar >&5
    cat >/dev/null
  }
}

install_layer() {
  mkdir "$staging/$sha" || refuse unwritable
  failed=$(unpack 5>&1 >/dev/null)
  [ -z "$failed" ] || refuse unpack "$link"
  read -r sum _ <"$staging/sum"
  [ "$sum" = "$sha" ] || refuse unpack "$link"
  (cd "$staging/$sha" && find . -type f >.files) || refuse unwritable
  if [ -e "$vibex_root/layers/$sha" ] && needs_upload; then mv "$vibex_root/layers/$sha" "$staging/damaged-$sha"; fi
  mv "$staging/$sha" "$vibex_root/layers/" 2>/dev/null || layer_is_complete "$vibex_root/layers/$sha" || refuse unwritable
}

write_version() {
  mkdir "$staging/$id" && cd "$staging/$id" &&
    write_file vibex-server "$launcher" && chmod 700 vibex-server &&
    write_file machine.sh "$machine_script" &&
    write_file manifest.json "$manifest" &&
    true >pending || return 1
  for layer; do
    split_layer "$layer"
    ln -s "../../layers/$sha" "$link" || return 1
  done
  cd "$vibex_root" || return 1
  mv "$staging/$id" versions/ 2>/dev/null && return
  # The folder already exists, and may be in use or damaged, so replace its files one by one.
  for file in "$staging/$id"/*; do mv -f "$file" "$version/" || return 1; done
}

# Only the last folder is private. Those above it, such as ~/.local, get the modes that other programs expect.
(umask 022 && mkdir -p "${vibex_root%/*}/") || refuse unwritable
mkdir -p "$vibex_root" || refuse unwritable
if [ ! -s "$vibex_root/layout" ]; then write_file "$vibex_root/layout" "$layout" || refuse unwritable; fi
mkdir -p "$vibex_root/layers" "$vibex_root/versions" "$vibex_root/machines" || refuse unwritable
vibex_find_machine
open_staging || refuse unwritable

write_file "$staging/try" '#!/bin/sh' || refuse unwritable
chmod 700 "$staging/try"
"$staging/try" || refuse noexec

# The database, the logs and the compile cache need some room too.
needed=4096
for layer; do
  split_layer "$layer"
  if needs_upload; then needed=$((needed + kilobytes)); fi
done
free=$(free_kilobytes)
if [ -n "$free" ] && [ "$free" -lt "$needed" ]; then refuse space "$needed $free"; fi

# Write the version's folder first: its links and its `pending` file stop another client from cleaning up the layers.
write_version "$@" || refuse unwritable
for layer; do
  split_layer "$layer"
  if needs_upload; then install_layer; fi
done
exit 0
