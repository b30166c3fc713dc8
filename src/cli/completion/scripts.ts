// Each script hands the line, up to the cursor, to `agents completion --line`. The reply is a word
// and its description on each line, or else `:files`, `:folders` or `:programs`.

const bash = `_agents() {
  local line=\${COMP_LINE:0:COMP_POINT} word rest
  # Bash breaks words at @ and =, and replaces only the last part, which is $2.
  local kept=\${line##* }
  kept=\${kept%"$2"}
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    case $word in
      :files) compopt -o default 2>/dev/null ;;
      :folders) compopt -o dirnames 2>/dev/null ;;
      :programs) COMPREPLY=($(compgen -c -- "$2")) ;;
      *) COMPREPLY+=("\${word#"$kept"}") ;;
    esac
  done < <(agents completion --line "$line" 2>/dev/null)
}
complete -F _agents agents`;

const zsh = `#compdef agents
_agents() {
  local -a reply
  reply=(\${(f)"$(agents completion --line "\${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
  case $reply[1] in
    :files) _files ;;
    :folders) _files -/ ;;
    :programs) _command_names -e ;;
    *) reply=(\${\${reply//:/\\\\:}/$'\\t'/:}); _describe agents reply ;;
  esac
}
# Either loaded from $fpath by the first Tab, or sourced.
if [[ $funcstack[1] == _agents ]]; then _agents; else compdef _agents agents; fi`;

const fish = `function __agents_complete
    set -l reply (agents completion --line (commandline -cp | string collect) 2>/dev/null)
    switch "$reply[1]"
        case :files
            __fish_complete_path (commandline -ct)
        case :folders
            __fish_complete_directories (commandline -ct)
        case :programs
            complete -C (commandline -ct)
        case '*'
            string join \\n -- $reply
    end
end
complete -c agents -f -a '(__agents_complete)'`;

export const SCRIPTS = { bash, zsh, fish };
