# shellcheck shell=bash
# Completion for dynascope. Options and presets come from the program itself.
_dynascope() {
  local word=${COMP_WORDS[COMP_CWORD]} words='' command=${COMP_WORDS[1]}
  if [ "$3" = --backend ]; then
    words='auto cuda cpu'
  elif [ "$3" = --plots ]; then
    words='svg pdf csv'
  elif [[ $word == -* ]]; then
    [[ $command =~ ^(run|sweep|converge|view|list|describe|validate|bench|info|reference)$ ]] || command=--help
    words=$("$1" "$command" --help | grep --only-matching --extended-regexp -- '--[a-z][a-z-]*')
  elif [ "$COMP_CWORD" -eq 1 ]; then
    words='run sweep converge view list describe validate bench info reference'
  elif [[ $3 =~ ^(run|sweep|converge|view|describe)$ ]]; then
    words=$("$1" list | cut -d' ' -f1)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _dynascope dynascope
