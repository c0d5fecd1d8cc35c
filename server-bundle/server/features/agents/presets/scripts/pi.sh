#!/bin/sh
# Pi never asks before it acts, and its ACP adapter passes it no arguments. This adds the extension that makes it ask.

if [ -n "${VIBEX_PI_MODEL-}" ]; then set -- --model "${VIBEX_PI_URL:+vibex/}$VIBEX_PI_MODEL" "$@"; fi
exec "$VIBEX_PI" --extension "${0%/*}/pi-extension.js" "$@"
