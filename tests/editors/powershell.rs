//! These tests run PowerShell's writing commands against a guard.

use serde_json::json;

use crate::support::Scratch;
use crate::{CLIENT, GUARD, is_refused, send};

/// Returns the lines that the guard on `src/gen` refuses, or else those that it lets through.
fn judged<'a>(lines: &[&'a str], as_refused: bool) -> Vec<&'a str> {
    let scratch = Scratch::with(&[GUARD, CLIENT, ("a.ts", "")]);
    let base = json!({ "hook_event_name": "PreToolUse", "session_id": "s1", "cwd": scratch.root });
    let reply = |line: &str| {
        let call = json!({ "tool_name": "PowerShell", "tool_input": { "command": line } });
        send(&scratch, &["claude"], base.clone(), &call)
    };
    lines.iter().copied().filter(|line| is_refused(&reply(line)) == as_refused).collect()
}

#[test]
fn a_write_is_refused() {
    let lines = [
        r"Set-Content src\gen\client.ts 'x'",
        r"set-content -Value 'x' -Encoding utf8 -LiteralPath '.\src\gen\it''s.ts'",
        "Add-Content -NoNewline -Path:src/gen/client.ts x",
        "Clear-Content a.ts, src/gen/client.ts",
        r"'x' | Out-File -Append src\gen\client.ts",
        r"(Get-Content a.ts) -replace 'a','b' | Set-Content src\gen\client.ts",
        "Set-Content -Value (Get-Content a.ts) `\r\n  -Path src/gen/client.ts",
        "@'\nit's << 1\n'@ | Set-Content src/gen/client.ts",
        r"echo x 2>&1 >> src\gen\client.ts",
        r"New-Item -ItemType File -Path src\gen -Name b.ts",
        r"if (Test-Path src\gen) { Remove-Item -Recurse -Force src\gen }",
        r"rm -r src\gen",
        r"del src\gen\*.ts",
        r"Copy-Item a.ts -Dest src\gen",
        r"Move-Item src\gen\client.ts b.ts",
        r"Rename-Item src\gen old",
        r"Set-Location src\gen; ni b.ts",
        r"Invoke-WebRequest https://example.invalid -OutFile src\gen\client.ts",
    ];
    assert_eq!(judged(&lines, false), Vec::<&str>::new());
}

#[test]
fn other_work_goes_on() {
    let lines = [
        r"Get-Content src\gen\client.ts | Set-Content a.ts",
        r"Set-Content a.ts src\gen\client.ts",
        r"Copy-Item src\gen\client.ts b.ts",
        r"Remove-Item src\gen -Recurse -WhatIf",
        r"Write-Output 'a; Remove-Item src\gen' # Remove-Item src\gen",
        r"Set-Location $other; Remove-Item src\gen",
        "@'\nRemove-Item src/gen\n'@ | Set-Content clean.ps1",
        "cat > clean.ps1 <<'END'\nRemove-Item src/gen\nEND",
    ];
    assert_eq!(judged(&lines, true), Vec::<&str>::new());
}
