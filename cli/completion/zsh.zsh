#compdef vibex
_vibex() {
  local -a candidates
  candidates=(${(f)"$(command vibex __complete "--current=$PREFIX" -- "${(@Q)words[2,CURRENT-1]}" 2>/dev/null)"})
  compadd -a candidates || _files
}
if [[ $funcstack[1] == _vibex ]]; then _vibex; else compdef _vibex vibex; fi
