# shellcheck shell=sh
# Identifies each of the machines that share a home folder, even after its host name has changed.

# Sets vibex_machine, the name of this machine's folder under $vibex_root/machines. Writes nothing.
vibex_find_machine() {
  vibex_notes=/var/tmp/vibex-remote-$(id -u)
  vibex_read_machine_id
  # The name is saved in a note on the machine's own disk. A clone of that disk has a new id, so it ignores the note.
  if vibex_is_ours "$vibex_notes" && [ -f "$vibex_notes/machine" ] &&
    read -r vibex_machine vibex_noted_id <"$vibex_notes/machine" && [ "$vibex_noted_id" = "$vibex_id" ]; then
    vibex_noted=1
    return
  fi
  vibex_noted=
  vibex_machine=$(printf '%s' "$(uname -n)" | LC_ALL=C tr -c 'A-Za-z0-9-' _)
  vibex_machine=${vibex_machine:-unnamed}
  [ -n "$vibex_id" ] || return 0
  vibex_suffix=$(printf '%.8s' "$vibex_id")
  vibex_machine=$vibex_machine.$vibex_suffix
  # If the host was renamed and the note is lost, find the old folder by machine id. Cluster nodes often share an id, so
  # do this only when the install folder is on a local disk.
  if [ ! -d "${vibex_root:?}/machines/$vibex_machine" ] && vibex_is_local "$vibex_root"; then
    for vibex_known in "$vibex_root"/machines/*."$vibex_suffix"; do
      if [ -d "$vibex_known" ]; then vibex_machine=${vibex_known##*/}; fi
    done
  fi
}

# Saves the name in the note. A failure is harmless: the name is then worked out again each time.
vibex_note_machine() {
  [ -z "$vibex_noted" ] || return 0
  {
    mkdir -m 700 "$vibex_notes"
    vibex_is_ours "$vibex_notes" &&
      printf '%s %s\n' "$vibex_machine" "$vibex_id" >"$vibex_notes/machine.$$" &&
      mv -f "$vibex_notes/machine.$$" "$vibex_notes/machine"
  } 2>/dev/null || :
}

# Leaves vibex_id empty where the id is unreliable: a container has its image's id, and a machine with a read-only root
# gets a new one at each boot.
vibex_read_machine_id() {
  vibex_id=
  if [ -e /.dockerenv ] || [ -e /run/.containerenv ] || [ -n "${KUBERNETES_SERVICE_HOST-}" ]; then return; fi
  if [ -r /etc/machine-id ] && [ ! -e /run/machine-id ]; then read -r vibex_id </etc/machine-id || :; fi
}

vibex_is_ours() { [ -d "$1" ] && [ ! -L "$1" ] && vibex_owns "$1"; }

# `test -O` is not in POSIX, but dash, BusyBox, bash, ksh and zsh all have it, and it starts no process.
vibex_owns() { command test -O "$1"; }

vibex_is_local() {
  case $(stat -f -c %T "$1" 2>/dev/null) in
    ext* | xfs | btrfs | zfs | f2fs | bcachefs | tmpfs | overlay*) return 0 ;;
    *) return 1 ;;
  esac
}
