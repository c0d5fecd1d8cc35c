#!/bin/sh
# ssh runs this with its question as the one argument, and reads the answer from stdout.
unset NODE_OPTIONS
ELECTRON_RUN_AS_NODE=1 exec "$VIBEX_ASKPASS_NODE" "${0%/*}/askpass.mjs" "$1"
