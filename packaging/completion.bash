# Bash completion for whet. It asks the program for its commands and options, so it cannot go stale.

# Offers the words that start with the current one.
_whet_words() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
}

# Offers what may stand for a placeholder of the help, such as FILE.c|PROBLEM.json, FOLDER or host|device.
_whet_value() {
    local kinds=(-f)
    case $1 in
    *.*\|*.*)
        _whet_value "${1%%|*}"
        local first=("${COMPREPLY[@]}")
        _whet_value "${1#*|}"
        mapfile -t COMPREPLY < <(printf '%s\n' "${first[@]}" "${COMPREPLY[@]}" | sed '/^$/d' | sort -u)
        return
        ;;
    *\|*)
        _whet_words "$(sed 's/\[[^]]*\]//g; s/|/ /g' <<<"$1")"
        return
        ;;
    COMPILER) kinds=(-c) ;;
    *FOLDER* | *DIR* | *.bundle) kinds=(-d) ;;
    *.*) kinds=(-o plusdirs -f -X "!*.${1##*.}") ;;
    *FILE* | *PATH*) ;;
    *) return ;;
    esac
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen "${kinds[@]}" -- "$current")
}

_whet() {
    local whet=${1/#\~/$HOME} current=$2 at=$((COMP_CWORD - 1)) help value operand
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _whet_words "--help --version $("$whet" --help 2>/dev/null | sed -nE 's/^  ([a-z][a-z-]*) .*/\1/p')"
        return
    fi
    if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
        _whet_value FILE
        return
    fi
    help=$("$whet" "${COMP_WORDS[1]}" --help 2>/dev/null) || return 0

    # Bash makes a word of each `=`, in --option=VALUE and in --option NAME=VALUE.
    [[ $current != = ]] || current=
    [[ ${COMP_WORDS[COMP_CWORD]} == = ]] && at=$COMP_CWORD
    while ((at > 2)) && [[ ${COMP_WORDS[at]} == = ]]; do
        [[ ${COMP_WORDS[--at]} == -* ]] || ((at--))
    done
    [[ $help =~ $'\n  '"${COMP_WORDS[at]}"' '([^ ]+) ]] && value=${BASH_REMATCH[1]}
    [[ $help =~ ^'usage: whet '[^\ ]+' '\[?([A-Z][A-Za-z.|]*) ]] && operand=${BASH_REMATCH[1]%...}

    if [[ ${value-} ]]; then
        _whet_value "$value"
    elif [[ $current == -* || ${operand-OPTIONS} == OPTIONS ]]; then
        _whet_words "--help $(sed -nE 's/^  (-[^ ]+) .*/\1/p' <<<"$help")"
    else
        _whet_value "$operand"
    fi
}

complete -F _whet whet
