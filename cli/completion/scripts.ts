import bash from "./bash.sh" with { type: "text" };
import fish from "./fish.fish" with { type: "text" };
import powershell from "./powershell.ps1" with { type: "text" };
import zsh from "./zsh.zsh" with { type: "text" };

export const completionScripts = { bash, zsh, fish, powershell };
