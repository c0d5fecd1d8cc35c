# shellcheck shell=bash
_vibex() {
  local words current candidate line=${COMP_LINE:0:COMP_POINT}
  # Not COMP_WORDS, which is also split at the colon of wsl:Ubuntu and the @ of user@host. The dot keeps an empty word.
  read -ra words <<<"$line."
  current=${words[${#words[@]} - 1]%.}
  COMPREPLY=()
  while IFS= read -r candidate; do
    # Bash replaces only the part that it passed as $2.
    COMPREPLY+=("$(printf %q "${candidate:${#current}-${#2}}")")
  done < <(command vibex __complete "--current=$current" -- "${words[@]:1:${#words[@]}-2}" 2>/dev/null)
}
complete -o default -F _vibex vibex
