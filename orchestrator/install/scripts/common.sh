# shellcheck shell=sh
# Shared by the scripts that manage an installation. Their first argument is the install folder, which may be
# relative to the home folder. They print their results as `name=value` lines.

# Messages in English, so that the client can tell a full disk from other failures.
export LC_ALL=C
unset GZIP TAR_OPTIONS
umask 077

case $1 in
  /*) vibex_root=$1 ;;
  \~) vibex_root=$HOME ;;
  *) vibex_root=$HOME/${1#\~/} ;;
esac
vibex_root=${vibex_root%/}
shift

fact() { printf '%s=%s\n' "$1" "$2"; }

# refuse REASON [SUBJECT]
refuse() {
  fact refused "$1"
  fact subject "${2-}"
  exit 1
}

# Whether every file that a layer was unpacked with is still there.
layer_is_complete() {
  [ -s "$1/.files" ] || return 1
  while IFS= read -r file; do [ -e "$1/$file" ] || return 1; done <"$1/.files"
}

# Whether a link in this machine's `in-use` folder is named for a server or a keeper that is still running.
is_running() {
  [ -L "$1" ] && kill -0 "${1##*/}" 2>/dev/null || return 1
  [ ! -r "/proc/${1##*/}/stat" ] || case $(cat "/proc/${1##*/}/stat") in *"(vibex-"*") "[!Z]*) ;; *) return 1 ;; esac
}

# Creates a staging folder on the installation's file system, so that files can move in and out by renaming.
# It is named MACHINE@PID, so that a later script on the same machine can remove it once its owner has died. Another
# machine's process ids cannot be checked, so its folders are removed after a day.
open_staging() {
  for leftover in "$vibex_root/staging/${vibex_machine:?}"@*; do
    [ -e "$leftover" ] || continue
    owner=${leftover##*@}
    if [ "$owner" = $$ ] || ! kill -0 "$owner" 2>/dev/null; then rm -rf "$leftover"; fi
  done
  find "$vibex_root/staging" -mindepth 1 -maxdepth 1 -mtime +0 -exec rm -rf {} + 2>/dev/null
  staging=$vibex_root/staging/$vibex_machine@$$
  trap 'rm -rf "$staging"' EXIT
  trap 'exit 1' HUP PIPE TERM
  mkdir -p "$staging"
}
