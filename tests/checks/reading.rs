//! These tests cover `read`. Their shell lines are only ever parsed.

use serde_json::{Value, json};

use super::agent::Agent;
use super::project;
use super::support::Scratch;

fn secrets(guard: &str) -> Scratch {
    let keys = format!("paths: ['.env*', '!.env.example', '*.pem', 'vault/**']\nread: {guard}");
    let scratch = project(&[("secrets", &keys)]);
    for name in [".env", ".env.example", "api/.env", "certs/key.pem", "certs/README.md", "vault/a.json", "src/a.ts"] {
        scratch.write(name, "KEY=1\n");
    }
    scratch
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

#[test]
fn a_command_that_shows_the_content_is_refused() {
    let scratch = secrets("deny");
    Agent::new(&scratch).may_not(&lines(
        r#"
        cat .env
        /bin/cat -n ./src/../.env
        cd api && head -n 3 .env
        tail -5 api/.env 2>/dev/null
        less .env
        cat .env >&2
        cat .env > /dev/stderr
        cat .env | tee copy
        cat .env | sort
        cat .env; wc -l src/a.ts
        cat .env && echo done > log
        sed -n 1,5p .env
        awk -F= '{print $2}' .env
        perl -ne print .env
        grep KEY .env
        grep -A 2 -e KEY src/a.ts .env
        rg -n KEY .env
        rg -g '.env*' KEY
        grep -r --include=*.pem BEGIN certs
        grep -r KEY vault
        jq . vault/a.json
        cut -d= -f2 .env
        sort .env
        xxd .env
        base64 -w 0 .env
        dd if=.env
        diff .env.example .env
        tr a b < .env
        while read l; do echo $l; done < .env
        echo $(cat .env)
        echo "$(< .env)"
        diff <(sort .env) src/a.ts
        F=.env; cat $F
        for f in .env src/a.ts; do cat $f; done
        sudo cat .env
        bash -c 'cat .env'
        cat .env*
        cat .e?v
        cat certs/*
        cat .env.production
        cp .env /tmp/copy && cat /tmp/copy
        cat .env > copy; head copy
        find . -name '*.pem' -exec cat {} \;
        find . -name .env | xargs cat
        git show HEAD:.env
        cd src && git show HEAD~2:api/.env
        git show :.env
        git -C api diff .env
        git diff main -- .env
        git log -p -- .env
        git cat-file -p HEAD:.env
        git blame .env
        git grep KEY -- .env
        Get-Content .env
        type .env
        gc api/.env
        Get-Content .env | Sort-Object
        Get-Content .env; $text | Set-Content a.txt
        Get-Content .env; (Get-Content a.txt) | Set-Content b.txt
        Get-Content .env || Set-Content .env A=1
        Get-Content .env | Set-Content a.txt -PassThru
        KEY=$(grep KEY .env); echo "$KEY"
        export KEY=$(cat .env) && printf %s "${KEY:0:9}"
        A=$(cat .env); B=$A; echo $B
        env $(cat .env)
        cat <<< "$(cat .env)"
        echo $(echo $(cat .env))
        cat .env; gh secret list
        cat .env | xargs
        jq --arg a b . .env
        type api\.env; Get-Content -Raw -Path api/.env
        Select-String -Pattern KEY -Path .env
        Select-String KEY .env
        "#,
    ));
}

#[test]
fn a_command_that_only_names_or_uses_the_file_passes() {
    let scratch = secrets("deny");
    Agent::new(&scratch).may(&lines(
        r#"
        cat .env.example src/a.ts certs/README.md
        cat *
        ls -la .env vault
        test -f .env && echo yes
        [ -s .env ] || cp .env.example .env
        stat .env; file .env; du -h .env
        wc -l .env
        wc -l < .env
        cat .env | wc -l
        sha256sum .env
        cmp .env .env.example
        diff -q .env .env.example
        find . -name '.env*'
        find . -name .env -exec ls -l {} +
        find . -type f | xargs grep KEY
        grep -l KEY .env
        grep -c KEY .env
        grep -qs '^KEY=' .env || echo KEY=1 >> .env
        cat .env | grep -q KEY
        grep .env .gitignore
        grep -rn KEY . certs
        grep -r --exclude=.env KEY .
        grep -r --exclude .env KEY .
        rg -g '!.env' KEY
        rg --files -g '.env*'
        sed -i s/a/b/ .env
        grep -v OLD .env > .env.new && mv .env.new .env
        cat .env.example > .env
        git add .env.example; git check-ignore .env; git rm --cached .env; git ls-files .env
        git log --oneline -- .env
        git diff --stat -- .env
        git diff -- . ':!.env' ':(exclude).env'
        git diff
        git cat-file -e HEAD:.env
        git commit -m 'Stop running cat .env'
        echo .env >> .gitignore
        echo cat .env
        docker run --env-file .env app
        source .env && npm start
        set -a; . ./.env; set +a
        dotenv -e .env -- npm test
        chmod 600 .env; rm .env
        jq --arg file .env . src/a.ts
        jq .env package.json
        jq --arg a b .env package.json
        export $(grep -v '^#' .env | xargs) && npm test
        env $(cat .env) npm test
        eval "$(cat .env)"
        source <(grep KEY .env)
        KEY=$(grep KEY .env | cut -d= -f2) npm test
        KEY=$(< .env); curl -H "Key: $KEY" example.invalid; echo $KEYS ${#KEY}
        test -n "$(grep KEY .env)" && echo yes
        gh secret set KEY < certs/key.pem
        base64 certs/key.pem | gh secret set KEY
        cat .env | docker secret create app -
        type vault
        Get-Content .env | Measure-Object -Line
        (Get-Content .env) -replace 'a', 'b' | Set-Content .env
        yq .env config.yml
        yq '.env.name' config.yml
        awk -v name=.env '{print name}' src/a.ts
        Test-Path .env; Select-String -Quiet KEY .env
        "#,
    ));
}

#[test]
#[cfg_attr(windows, ignore = "makes a link")]
fn a_link_leads_to_the_guarded_file() {
    let scratch = secrets("deny");
    scratch.link("src/settings", "../.env");
    scratch.link("keys", "vault");
    let agent = Agent::new(&scratch);
    agent.may_not(&["cat src/settings", "cat keys/a.json", "head src/*", "ln -s $PWD/.env l && cat l"]);
    agent.may(&["ls -l src/settings keys", "readlink src/settings"]);
}

fn is_refused(scratch: &Scratch, host: &str, tool: &str, input: Value) -> bool {
    let event = match host {
        "copilot" | "cursor" => "preToolUse",
        "gemini" => "BeforeTool",
        "opencode" | "kilo" | "pi" | "cline" => "before",
        _ => "PreToolUse",
    };
    let root = &scratch.root;
    let payload = match host {
        "copilot" => json!({ "sessionId": "s", "timestamp": 1, "cwd": root, "toolName": tool, "toolArgs": input }),
        "cursor" => json!({
            "conversation_id": "s", "workspace_roots": [root], "hook_event_name": event, "tool_name": tool, "tool_input": input
        }),
        _ => {
            json!({ "session_id": "s", "cwd": root, "hook_event_name": event, "tool_name": tool, "tool_input": input })
        }
    };
    let ran = scratch.feed(&["hook", host, event], payload.to_string()).exits(0);
    ran.out.contains("inforce refused this call: a rule restricts reading")
}

#[test]
fn each_hosts_tools_are_refused_only_if_they_show_the_content() {
    let scratch = secrets("deny");
    for (host, tool, input, refused) in [
        ("claude", "Read", json!({ "file_path": scratch.path(".env") }), true),
        ("claude", "Read", json!({ "file_path": ".env.example" }), false),
        ("claude", "Grep", json!({ "pattern": "K", "path": ".env", "output_mode": "content" }), true),
        ("claude", "Grep", json!({ "pattern": "K", "glob": "**/.env", "output_mode": "content" }), true),
        ("claude", "Grep", json!({ "pattern": "K", "path": "certs", "glob": "*.pem", "output_mode": "content" }), true),
        ("claude", "Grep", json!({ "pattern": "K", "path": ".", "glob": "*.ts", "output_mode": "content" }), false),
        ("claude", "Grep", json!({ "pattern": "K", "path": ".env" }), false),
        ("claude", "Grep", json!({ "pattern": "K", "path": ".env", "output_mode": "count" }), false),
        ("claude", "Glob", json!({ "pattern": "*", "path": "vault" }), false),
        ("claude", "Write", json!({ "file_path": ".env", "content": "A=1" }), false),
        ("claude", "mcp__fs__read_text_file", json!({ "path": ".env" }), true),
        ("claude", "mcp__fs__read_multiple_files", json!({ "paths": ["src/a.ts", ".env"] }), true),
        ("claude", "mcp__fs__get_file_info", json!({ "path": ".env" }), false),
        ("codex", "Bash", json!({ "command": "sed -n 1,200p .env" }), true),
        ("copilot", "view", json!({ "path": ".env" }), true),
        ("copilot", "view", json!({ "path": "vault" }), false),
        ("copilot", "rg", json!({ "pattern": "K", "paths": [".env"], "output_mode": "content" }), true),
        ("cursor", "Read", json!({ "file_path": ".env" }), true),
        ("gemini", "read_file", json!({ "file_path": ".env" }), true),
        ("gemini", "read_many_files", json!({ "include": ["src/*", "**/*.pem"] }), true),
        ("gemini", "grep_search", json!({ "pattern": "K", "include_pattern": ".env" }), true),
        ("gemini", "list_directory", json!({ "dir_path": "vault" }), false),
        ("qwen", "read_file", json!({ "file_path": ".env" }), true),
        ("kimi", "Read", json!({ "path": ".env" }), true),
        ("opencode", "read", json!({ "filePath": ".env" }), true),
        ("opencode", "grep", json!({ "pattern": "K", "include": ".env" }), true),
        ("opencode", "glob", json!({ "pattern": ".env" }), false),
        ("kilo", "read", json!({ "filePath": ".env" }), true),
        ("pi", "read", json!({ "path": ".env" }), true),
        ("pi", "grep", json!({ "pattern": "K", "path": ".env" }), true),
        ("pi", "ls", json!({ "path": "vault" }), false),
        ("cline", "read_files", json!({ "files": [{ "path": "src/a.ts" }, { "path": ".env" }] }), true),
    ] {
        assert_eq!(is_refused(&scratch, host, tool, input.clone()), refused, "{host} {tool} {input}");
    }
}

#[test]
fn a_person_decides_on_a_read_and_can_switch_the_guard_off() {
    let scratch = secrets("ask");
    let agent = Agent::new(&scratch);
    assert_eq!(agent.tries("cat .env").decision, "ask");
    assert!(is_refused(&scratch, "codex", "Bash", json!({ "command": "cat .env" })));
    scratch.run(&["switch", "off", "checks"]).exits(0);
    assert_eq!(agent.tries("cat .env").decision, "ask");
    scratch.run(&["switch", "off", "guards"]).exits(0);
    agent.may(&["cat .env"]);
}

#[test]
fn a_guard_is_found_in_a_subfolder_and_among_many_rules() {
    let scratch = secrets("deny");
    for number in 0..40 {
        scratch.write(&format!(".inforce/rules/r{number}.md"), format!("---\npaths: [lib/{number}/**]\n---\nText.\n"));
    }
    scratch.write("api/.inforce/rules/data.md", "---\npaths: ['*.csv']\nread: deny\n---\nPrivate.\n");
    scratch.write("api/users.csv", "a\n");
    let agent = Agent::new(&scratch);
    agent.may_not(&["cat .env", "cat .env", "sort api/users.csv", "git log -p api/users.csv"]);
    agent.may(&["cat users.csv"]);
}

#[test]
fn a_guard_also_covers_a_linked_worktree() {
    let scratch = secrets("deny");
    scratch.commit();
    scratch.git(&["worktree", "add", "-q", "../side"]);
    let agent = Agent::new(&scratch);
    agent.may_not(&["cat ../side/.env", "cd ../side && head api/.env"]);
    agent.may(&["cat ../side/src/a.ts", "cat ../elsewhere/.env"]);
}
