#!/bin/sh
# A container cannot mount 9p, so this df reports it for what lies under /mnt/c.
case $* in
  *' /mnt/c'*) /bin/df "$@" | sed 's/ overlay / 9p /' ;;
  *) exec /bin/df "$@" ;;
esac
