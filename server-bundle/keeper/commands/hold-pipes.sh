# shellcheck shell=sh
# Prints the id of a process that has three fresh pipes on 3, 4 and 5. It keeps them until stdin ends.
exec 9<&0
: | { : | { : | {
  read -r pid _ </proc/self/stat
  echo "$pid"
  read -r _
} 5<&0 <&9; } 4<&0; } 3<&0
