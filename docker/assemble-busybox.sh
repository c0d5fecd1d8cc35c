#!/bin/sh
# Lays out the BusyBox host's root in the folder $1.
set -eu
mkdir -p "$1"
cd "$1"
mkdir -p bin etc/dropbear etc/ssh home root run tmp usr/bin var/log opt/dropbear
cp /bin/busybox bin/
for applet in $(busybox --list); do [ -e "bin/$applet" ] || ln -s busybox "bin/$applet"; done
ln -s /bin/busybox usr/bin/env
cp /usr/bin/tini-static bin/tini

# Debian's Dropbear is dynamically linked, so it gets libraries of its own that nothing else can find.
for program in /usr/sbin/dropbear /usr/bin/dropbearkey; do
  ldd "$program" | grep -o '/[^ ]*' | xargs cp -L -t opt/dropbear
  loader=$(basename "$(patchelf --print-interpreter "$program")")
  patchelf --set-interpreter "/opt/dropbear/$loader" --force-rpath --set-rpath /opt/dropbear \
    --output "bin/$(basename "$program")" "$program"
done

echo 'root:x:0:0::/root:/bin/sh' >etc/passwd
echo 'root:x:0:' >etc/group
echo 'root:*:1::::::' >etc/shadow
echo /bin/sh >etc/shells
