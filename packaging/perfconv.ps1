# Completion for PowerShell. It asks the command itself for its options and formats. In $PROFILE:
#
#     . C:\path\to\share\perfconv\completion.ps1

Register-ArgumentCompleter -Native -CommandName perfconv, perfconv.exe -ScriptBlock {
    param($word, $command, $cursor)

    # The words before the one at the cursor, as typed: nothing on the line is evaluated.
    $before = @($command.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
    $program = $command.GetCommandName()
    $help = (& $program help all 2>$null) -join "`n"
    $commands = [regex]::Matches(($help -split 'Examples:')[0], '(?m)^  perfconv ([a-z]+)') | ForEach-Object { $_.Groups[1].Value }
    if ($before.Count -gt 1 -and $commands -ccontains $before[1]) {
        $help = (& $program help all $before[1] 2>$null) -join "`n"
    }

    # With its continuation lines joined, an option is its names and value, two spaces, and what it does.
    $options = foreach ($match in [regex]::Matches(($help -replace "`n    +", '  '), '(?m)^  (-\S+(?: \S+)*)  +(.*)$')) {
        $parts = $match.Groups[1].Value -split ',? '
        foreach ($name in $parts -like '-*') {
            @{ Name = $name; Value = "$($parts -notlike '-*')"; Meaning = $match.Groups[2].Value -replace ' +', ' ' }
        }
    }
    $previous = $options | Where-Object { $_.Name -ceq $before[-1].Replace('_', '-') } | Select-Object -First 1

    $offers = if ($previous.Name -in '--from', '--to') {
        $pattern = if ($previous.Name -eq '--from') { '^(\S+) +read ' } else { '^(\S+) +\S+ +write ' }
        & $program formats | ForEach-Object { if ($_ -cmatch $pattern) { @{ Name = $Matches[1] } } }
    } elseif ($previous.Value) {
        if ($previous.Value.Contains('|')) { $previous.Value.Split('|') | ForEach-Object { @{ Name = $_ } } }
    } elseif ($word -like '-*') {
        $options
    } elseif ($before.Count -eq 1 -and $word) {
        $commands | ForEach-Object { @{ Name = $_ } }
    }

    # With no match, the shell goes on to file names.
    $offers | Where-Object { $_ -and $_.Name.StartsWith($word, [StringComparison]::Ordinal) } | ForEach-Object {
        $meaning = if ($_.Meaning) { $_.Meaning } else { $_.Name }
        [System.Management.Automation.CompletionResult]::new($_.Name, $_.Name, 'ParameterValue', $meaning)
    }
}
