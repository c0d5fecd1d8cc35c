#!/bin/sh
# A test host has no Node of its own, so this borrows the one that the server brought.

for node in "$(command -v node)" "$HOME"/.local/share/vibex-remote/versions/*/runtime/bin/node; do
  if [ -x "$node" ]; then exec "$node" "${0%/*}/agent.mjs" "$@"; fi
done
echo "No Node was found for the scripted agent." >&2
exit 127
