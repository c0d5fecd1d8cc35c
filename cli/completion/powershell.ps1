Register-ArgumentCompleter -Native -CommandName vibex -ScriptBlock {
    param($current, $command, $cursor)
    $words = @($command.CommandElements | Select-Object -Skip 1 |
        Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text.Trim('"', "'") })
    vibex __complete "--current=$current" '--' @words 2>$null | ForEach-Object {
        if ($_ -match '^[\w.:@-]+$') { $_ } else { "'" + ($_ -replace "'", "''") + "'" }
    }
}
