#!/bin/bash
# Completion for Oarlock's commands. With nothing to offer, it leaves bash to complete a file's name.

_oarlock() {
  local fragment candidate
  COMPREPLY=()
  {
    IFS= read -r fragment
    while IFS=$'\t' read -r candidate _; do
      # bash has its own idea of where the word begins, and gives that word as $2.
      COMPREPLY+=("$2${candidate#"$fragment"}")
    done
  } < <(oar complete -- "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

complete -o default -F _oarlock COMMANDS
