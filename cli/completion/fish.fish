function __vibex_candidates
    set --local current (commandline --cut-at-cursor --current-token)
    set --local words (commandline --cut-at-cursor --current-process --tokenize)
    set --erase words[1]
    set --local candidates (command vibex __complete "--current=$current" -- $words 2>/dev/null)
    string join -- \n $candidates
    set --query candidates[1]; or __fish_complete_path "$current"
end
complete --command vibex --no-files --arguments '(__vibex_candidates)'
