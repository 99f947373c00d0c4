# Completion for Oarlock's commands. With nothing to offer, it completes a file's name.

_oarlock() {
  local -a answer open shown
  local line fragment
  answer=("${(@f)$(oar complete -- "${words[1,CURRENT-1]} $QIPREFIX$IPREFIX$PREFIX" 2>/dev/null)}")
  if (($#answer < 2)); then
    _files
    return
  fi
  fragment=$answer[1]
  IPREFIX+=${PREFIX%$fragment}
  PREFIX=$fragment
  for line in "${(@)answer[2,-1]}"; do
    if [[ ${line%%$'\t'*} == *= ]]; then
      open+=("${line%%$'\t'*}")
    else
      shown+=("${${${line%%$'\t'*}//:/\\:}}${${line#*$'\t'}:+:${line#*$'\t'}}")
    fi
  done
  compadd -S '' -a open
  _describe -V oarlock shown
  ((compstate[nmatches]))
}

(($+functions[compdef])) || { autoload -Uz compinit && compinit; }
compdef _oarlock COMMANDS
