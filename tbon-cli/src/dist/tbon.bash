# Bash completion for tbon. It reads the commands, options and choices from --help, so it cannot go stale.

_tbon() {
  local tbon=${1/#\~/$HOME} word=$2 previous=$3 choices=
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$tbon" --help 2>/dev/null | awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }')"
  elif [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " == *" -- "* ]]; then
    return
  elif [[ $word == -* ]]; then
    choices=$("$tbon" help "${COMP_WORDS[1]}" 2>/dev/null | grep -E '^  -' | cut -c1-60 |
      awk '{ for (i = 1; $i ~ /^-/; i++) print $i }' | tr -d ,)
  elif [[ $previous == -* ]]; then
    choices=$("$tbon" help "${COMP_WORDS[1]}" 2>/dev/null |
      awk -v option="$previous" '$1 == option && $2 ~ /^[a-z]+\|/ { print $2 }' | tr '|' ' ')
  fi
  [[ -z $choices ]] || mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o bashdefault -o default -F _tbon tbon
