#!/bin/sh
# Installs and starts OpenSSH and adds one public key. Changes no login policy and no firewall.
set -eu
PATH=$PATH:/usr/sbin:/sbin
has() { command -v "$1" >/dev/null; }
fail() { echo "vibex bootstrap: $*" >&2; exit 1; }
root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo env "PATH=$PATH" "$@"; fi </dev/null; }
key=$1 user=${2:-${SUDO_USER:-$(id -un)}}
# Under cloud-init nobody is logged in, so the image's own account gets the key.
if [ "${3-}" = first-account ]; then user=$(awk -F: '$3 == 1000 { u = $1 } END { print u ? u : "root" }' /etc/passwd); fi
id -- "$user" >/dev/null 2>&1 || fail "there is no account named $user. Create it, or give another with --user."
[ "$(id -u)" = 0 ] || has sudo || fail "this needs root, and there is no sudo. Paste it into a root shell."

if has sshd; then :
elif has apt-get; then
  root apt-get -qq update || true
  root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 --no-install-recommends install openssh-server
elif has dnf; then root dnf -y install openssh-server
elif has yum; then root yum -y install openssh-server
elif has zypper; then root zypper -n install openssh
elif has pacman; then root pacman -S --noconfirm openssh
elif has apk; then root apk add openssh-server
else fail "no known package manager. Install an SSH server, and paste this again."
fi
root ssh-keygen -A >/dev/null

# shellcheck disable=SC2016
root su -s /bin/sh -c 'cd && umask 077 && mkdir -p .ssh && touch .ssh/authorized_keys && cd .ssh &&
  { grep -qxF "$0" authorized_keys || printf "\n%s\n" "$0" >>authorized_keys; } &&
  if [ -x /sbin/restorecon ]; then /sbin/restorecon -R .; fi' -- "$user" "$key" ||
  fail "could not write to the home folder of $user."

if [ -d /run/systemd/system ]; then root systemctl enable --now ssh 2>/dev/null || root systemctl enable --now sshd
elif has rc-service; then root rc-update add sshd && root rc-service sshd start
elif ! grep -qsx sshd /proc/[0-9]*/comm; then
  root mkdir -p /run/sshd && root "$(command -v sshd)"
  echo "No service manager runs here, so sshd will not start by itself after a reboot."
fi

echo "sshd is running, and the key is authorized for $user. Compare the fingerprint on first connect with these:"
for file in /etc/ssh/ssh_host_*_key.pub; do root ssh-keygen -lf "$file"; done
echo "Next, on your own machine: vibex shell $user@ADDRESS"
