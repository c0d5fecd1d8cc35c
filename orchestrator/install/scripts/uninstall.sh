# shellcheck shell=sh
# Unlinks this machine's versions, so that clean.sh removes them. The server must have been stopped.
# Argument: `purge` to remove this machine's data too.
# It deletes only what it names, so a worktree or anything else that has been put here stays.

vibex_find_machine
state=${vibex_root:?}/machines/${vibex_machine:?}
[ -f "$vibex_root/layout" ] || exit 0

# Unless somebody is uploading now, an unfinished version is an abandoned one.
if open_staging 2>/dev/null && [ "$(ls "$vibex_root/staging")" = "${staging:+${staging##*/}}" ]; then
  rm -f "$vibex_root"/versions/*/pending
fi

[ -d "$state" ] || exit 0
cd "$state" || exit 1

if [ -L run ] && vibex_is_ours "$(readlink run)"; then rm -rf "$(readlink run)"; fi
rm -rf run in-use agent-scripts self-test-* current current.new previous previous.new pin failed ./*.lock || exit 1
if [ "$1" = purge ]; then
  rm -rf vibex.db vibex.db-* vibex.db.* previous.db previous.db-* trial.* kept logs uploads agents.json || exit 1
fi
if [ -n "$(ls -A)" ]; then fact kept "$state"; fi
