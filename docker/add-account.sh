#!/bin/sh
# add-account.sh NAME UID HOME SHELL [PASSWORD]. Writes the files itself: BusyBox has no useradd.
set -eu
name=$1 uid=$2 home=$3
shell=$(command -v "$4")
printf '%s\n' "$name:x:$uid:$uid::$home:$shell" >>/etc/passwd
printf '%s\n' "$name:x:$uid:" >>/etc/group
printf '%s\n' "$name:*:1::::::" >>/etc/shadow
mkdir -p "$home"
if [ -d /etc/skel ]; then cp -R /etc/skel/. "$home"; fi
# Without one, zsh opens with a questionnaire.
case $shell in */zsh) touch "$home/.zshrc" ;; esac
chown -R "$uid:$uid" "$home"
chmod 755 "$home"
if [ -n "${5-}" ]; then printf '%s\n' "$name:$5" | chpasswd; fi
