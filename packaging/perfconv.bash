# shellcheck shell=bash
# Completion for bash. It asks the command itself for its options and formats.

_perfconv() {
  local program=$1 word=$2 previous=$3 help words='' value
  help=$("$program" help all 2>/dev/null)
  local commands
  commands=$(sed -En '/^Examples:/q; s/^  perfconv ([a-z]+).*/\1/p' <<<"$help")
  if [[ $COMP_CWORD -gt 1 ]] && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands"; then
    help=$("$program" help all "${COMP_WORDS[1]}" 2>/dev/null)
  fi
  # A line for each option: its names and the name of its value, with a space after each.
  local options
  options=$(sed -En 's/^  (-[^ ]+( [^ ]+)*).*/ \1 /p' <<<"$help" | sed 's/, / /g')
  [[ $previous = = && $COMP_CWORD -gt 2 ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $previous = -* ]] && value=$(grep -F -e " ${previous//_/-} " <<<"$options" | awk '$NF !~ /^-/ { print $NF }')

  COMPREPLY=()
  case $previous:${value:-} in
  --from:*) words=$("$program" formats | awk '$2 == "read" { print $1 }') ;;
  --to:*) words=$("$program" formats | awk '$3 == "write" { print $1 }') ;;
  *:*\|*) words=${value//|/ } ;;
  *:?*) ;;
  *)
    if [[ $word = -* ]]; then
      words=$(tr ' ' '\n' <<<"$options" | grep -e '^-')
    elif [[ $COMP_CWORD = 1 && $word ]]; then
      words="$commands"
    fi
    ;;
  esac
  # With no match, the shell goes on to file names.
  local match
  for match in $words; do
    [[ $match = "$word"* ]] && COMPREPLY+=("$match")
  done
  return 0
}

complete -o default -F _perfconv perfconv
