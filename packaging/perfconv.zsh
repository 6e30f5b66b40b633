#compdef perfconv
# Completion for zsh. It asks the command itself for its options and formats.

local program=$words[1] line name value action
local -a commands specs parts match mbegin mend
local help=$($program help all 2>/dev/null)

for line in ${(f)${help%%Examples:*}}; do
  [[ $line =~ '^  perfconv ([a-z]+).*  (.+)$' ]] && commands+=("$match[1]:$match[2]")
done
if (( CURRENT > 2 )) && [[ -n ${(M)commands:#${words[2]}:*} ]]; then
  help=$($program help all $words[2] 2>/dev/null)
fi

# With its continuation lines joined, an option is its names and value, two spaces, and what it does.
for line in ${(f)${help//$'\n'    /  }}; do
  [[ $line =~ '^  (-[^ ]+( [^ ]+)*)  +(.*)$' ]] || continue
  parts=(${(s: :)${match[1]//, / }})
  local meaning=${${(j: :)${=match[3]}}//(#m)[][]/\\$MATCH}
  value=${parts[-1]:#-*}
  for name in ${(M)parts:#-*}; do
    case $name:$value in
    --from:*) action="(${(j: :)${(f)$($program formats | awk '$2 == "read" { print $1 }')}})" ;;
    --to:*) action="(${(j: :)${(f)$($program formats | awk '$3 == "write" { print $1 }')}})" ;;
    *:*\|*) action="(${value//\|/ })" ;;
    *:DIR*) action='_files -/' ;;
    *:FILE) action=_files ;;
    *) action=' ' ;;
    esac
    specs+=("*${name}[$meaning]${value:+:$value:$action}")
  done
done

local failed=1
(( CURRENT == 2 )) && [[ $PREFIX != -* ]] && _describe command commands && failed=0
_arguments -S $specs '*:input:_files' && failed=0
return failed
