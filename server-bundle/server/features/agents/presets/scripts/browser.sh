#!/bin/sh
# Stands in for the browser that the host does not have. During a sign-in, the link is opened on the client.

[ -f "$VIBEX_AGENT_LINKS" ] && printf '%s\n' "$1" >>"$VIBEX_AGENT_LINKS"
