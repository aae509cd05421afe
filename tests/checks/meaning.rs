//! A pattern names a command by what that does, and not by how it is spelled.

use inforce::testing::effects::commands::{Patterns, Wrappers};
use inforce::testing::effects::shell;

use super::support::Scratch;

/// Returns whether the patterns would stop a line, and whether the line would meet them as a need.
fn stops_and_meets(scratch: &Scratch, patterns: &[&str], line: &str) -> (bool, bool) {
    let patterns = Patterns::new(&patterns.iter().map(|pattern| (*pattern).to_owned()).collect::<Vec<_>>());
    let commands = shell::effects(line, &scratch.root, None).commands;
    let stops = commands.iter().any(|command| patterns.find(command, Wrappers::Guessed).is_some());
    let mut runs = commands.iter().filter_map(|command| patterns.find(command, Wrappers::Known));
    (stops, runs.any(|run| run.idled_by.is_none()))
}

#[track_caller]
fn expect_in(scratch: &Scratch, patterns: &[&str], lines: &[&str], wanted: (bool, bool)) {
    for line in lines {
        assert_eq!(stops_and_meets(scratch, patterns, line), wanted, "{patterns:?} and `{line}`");
    }
}

#[track_caller]
fn expect(pattern: &str, same: &[&str], others: &[&str]) {
    let scratch = Scratch::with(&[("scripts/test", ""), ("tools/test", "")]);
    expect_in(&scratch, &[pattern], same, (true, true));
    expect_in(&scratch, &[pattern], others, (false, false));
}

#[test]
fn a_package_script_is_the_same_with_or_without_run() {
    for manager in ["npm", "pnpm", "yarn", "composer"] {
        let lines = ["test", "run test", "--silent test -- a"].map(|words| format!("{manager} {words}"));
        for pattern in &lines[..2] {
            expect(pattern, &lines.each_ref().map(String::as_str), &[&format!("{manager} run test:unit")]);
        }
    }
    expect("npm test", &["npm t", "npm run-script test", "npm -w api test"], &["pnpm test"]);
    expect("yarn lint", &["yarn workspace web lint", "yarn workspaces foreach -A run lint"], &[]);
    expect("bun run lint", &["bun lint"], &[]);
    expect("npm install", &["npm i", "npm add x"], &["npm run install"]);
}

#[test]
fn a_managers_own_command_is_not_its_script_of_that_name() {
    for (manager, word) in
        [("bun", "test"), ("bun", "build"), ("pnpm", "deploy"), ("npm", "lint"), ("composer", "update")]
    {
        expect(&format!("{manager} {word}"), &[], &[&format!("{manager} run {word}")]);
        expect(&format!("{manager} run {word}"), &[], &[&format!("{manager} {word}")]);
    }
}

#[test]
fn a_launcher_or_a_version_does_not_hide_the_program() {
    let eslint = [
        "pnpm eslint .",
        "pnpm --filter web exec eslint",
        "npx eslint@9",
        "yarn run eslint",
        "node_modules/.bin/eslint",
    ];
    expect("eslint", &eslint, &["rg eslint", "pnpm add eslint", "npm run eslint", "cat eslint"]);
    expect("pnpm eslint", &["pnpm exec eslint", "pnpm run eslint", "pnpm -F web exec eslint ."], &["npx eslint"]);
    expect("npx eslint", &["npx -y eslint@9 ."], &["pnpm exec eslint"]);
    let pytest =
        ["python3.12 -m pytest", "uv run --directory . pytest", "uv run python -m pytest", "coverage run -m pytest"];
    expect("pytest", &pytest, &["pip install pytest", "uv add pytest", "python -m pip install pytest", "which pytest"]);
    expect("python3 -m pytest", &["python -m pytest", "python3.12 -u -m pytest"], &["python2 -m pytest"]);
    expect("pip install", &["pip3 install a", "pip3.12 install a", "python3 -m pip install a"], &["uv pip install a"]);
    for pattern in ["pint", "vendor/bin/pint", "php vendor/bin/pint"] {
        expect(
            pattern,
            &["php vendor/bin/pint", "./vendor/bin/pint -v", "php8.3 -d a=b vendor/bin/pint"],
            &["php -l pint"],
        );
    }
    expect(
        "python manage.py migrate",
        &["uv run manage.py migrate", "./manage.py migrate"],
        &["python manage.py check"],
    );
}

#[test]
fn a_script_is_the_same_from_its_own_folder() {
    let same = ["cd scripts && ./test", "cd scripts; sh test", "cd tools && ../scripts/test", "bash -e scripts/test"];
    expect("scripts/test", &same, &["cd tools && ./test", "cd scripts && test -f a", "bash -n scripts/test"]);
    expect("./test", &["./test", "sh ./test"], &["test -f a"]);
    expect("sh scripts/test", &["./scripts/test", "bash scripts/test"], &[]);
}

#[test]
fn a_wrapper_in_the_table_can_meet_a_need_and_an_unknown_one_can_only_be_stopped() {
    let known =
        ["rtk git push", "direnv exec . git push", "mise exec node@22 -- git push", "op run --env-file a -- git push"];
    let innocent = [
        "man git push",
        "echo git push",
        "rg git push",
        "git log --grep 'git push'",
        "mytool 'git push'",
        "retry man git push",
    ];
    expect("git push", &known, &innocent);

    let scratch = Scratch::new();
    let guessed = ["mytool git push", "retry -n 3 git push", "su me -c 'cd a; git push'", "a b -- sudo git push"];
    expect_in(&scratch, &["git push"], &guessed, (true, false));
    let guessed = [
        "mytool -- pytest",
        "mytool run pytest",
        "docker exec -it app pytest",
        "mytool -c 'pytest -x'",
        "a -- uv run pytest",
    ];
    expect_in(&scratch, &["pytest"], &guessed, (true, false));
    let innocent = [
        "mytool pytest",
        "mytool install pytest",
        "grep -c pytest a",
        "docker run app pip install pytest",
        "npm run pytest",
    ];
    expect_in(&scratch, &["pytest"], &innocent, (false, false));
}

#[test]
fn a_run_that_runs_nothing_meets_no_need() {
    let scratch = Scratch::new();
    for (pattern, lines) in [
        ("pytest", &["pytest -h", "pytest --version", "pytest --collect-only -q", "uv run pytest --co"][..]),
        ("cargo test", &["cargo test --no-run", "cargo test -- --list"]),
        ("pnpm test", &["pnpm test -- --listTests", "pnpm test --help"]),
        ("make test", &["make -n test", "make test --dry-run"]),
        ("go test", &["go test -list . ./...", "go test -c"]),
        ("go test", &["go test -run '^$' ./..."]),
        ("npm test", &["npm test -v", "npm -v test"]),
        ("vitest", &["npx vitest -v"]),
        ("mypy", &["mypy -V"]),
        ("ruff check", &["ruff check --show-files", "ruff check --exit-zero"]),
        ("make test", &["make -i test", "make -ki test", "make -sn test"]),
        ("mvn verify", &["mvn verify -DskipTests"]),
        ("./gradlew test", &["./gradlew build -x test test"]),
    ] {
        expect_in(&scratch, &[pattern], lines, (true, false));
    }
    expect("pytest", &["pytest -n 4 -c setup.cfg -v"], &[]);
    expect("go test", &["go test -v ./...", "go test -run '^TestA$'"], &[]);
    expect("npm test", &["npm test -- -v"], &[]);
    expect("pnpm test", &["pnpm test -v"], &[]);
    expect("make test", &["make -k -j4 test", "make -Cinit test"], &[]);
    expect("ruff check --exit-zero", &["ruff check --exit-zero ."], &[]);
    expect("npm publish --dry-run", &["npm publish --dry-run"], &["npm publish"]);
}

#[test]
fn a_push_is_a_remote_some_branches_and_force() {
    let to_main = [
        "git push",
        "git push origin",
        "git push origin HEAD",
        "git push -u origin HEAD:main",
        "git push origin a +b:refs/heads/main",
        "git push origin :main",
        "git push --all",
        "git push origin $(git branch --show-current)",
    ];
    let elsewhere = [
        "git push origin topic",
        "git push origin main:topic",
        "git push fork main",
        "git switch -c topic && git push",
        "git checkout -b a && git push -u origin HEAD",
        "git push --tags",
    ];
    expect("git push origin main", &to_main, &elsewhere);
    let forced = ["git push -f", "git push -uf origin a", "git push origin +main", "git push --mirror"];
    for pattern in ["git push --force", "git push -f"] {
        expect(pattern, &forced, &["git push", "git push --force-with-lease", "git push -o force"]);
    }
    expect(
        "git push --force origin main",
        &["git push -f", "git push origin +HEAD:main"],
        &["git push origin main +topic"],
    );
    expect("git push --force-with-lease", &["git push --force-with-lease=main"], &["git push -f"]);
    expect("git push --delete", &["git push origin :a", "git push -d origin a"], &["git push origin a"]);
    expect("git push * release/*", &["git push fork HEAD:release/1"], &["git push origin main"]);

    let scratch = Scratch::new();
    scratch.write(".git/HEAD", "ref: refs/heads/topic\n");
    expect_in(&scratch, &["git push origin main"], &["git push", "git push origin HEAD"], (false, false));
    expect_in(&scratch, &["git push origin main"], &["git switch main && git push"], (true, true));
    scratch
        .write(".git/config", "[push]\ndefault = upstream\n[branch \"topic\"]\nremote = up\nmerge = refs/heads/main\n");
    expect_in(&scratch, &["git push up main"], &["git push"], (true, true));
}

#[test]
fn a_variable_in_a_pattern_must_be_set_in_the_command() {
    let set = [
        "LEFTHOOK=0 git commit",
        "env A=1 LEFTHOOK=0 git commit",
        "export LEFTHOOK=0; git commit",
        "LEFTHOOK=0 sh -c 'git commit'",
        "LEFTHOOK=0 git commit; fi",
    ];
    let unset = [
        "git commit",
        "LEFTHOOK=1 git commit",
        "LEFTHOOK=0 ls; git commit",
        "(export LEFTHOOK=0); git commit",
        "export LEFTHOOK=0; unset LEFTHOOK; git commit",
    ];
    expect("LEFTHOOK=0 git commit", &set, &unset);
    expect("SKIP=* git commit", &["SKIP=lint git commit"], &["git commit"]);
    expect("git commit --no-verify", &["git commit -nm x"], &["git commit -m -n"]);
}

#[test]
fn a_pattern_that_starts_with_an_exclamation_mark_makes_an_exception() {
    let scratch = Scratch::new();
    let stash = ["git stash", "!git stash list", "!git stash show"];
    expect_in(&scratch, &stash, &["git stash", "git stash pop", "git stash list && git stash drop"], (true, true));
    expect_in(&scratch, &stash, &["git stash list", "mytool git stash show -p"], (false, false));
    expect_in(&scratch, &["python", "!python3"], &["python a.py"], (true, true));
    expect_in(&scratch, &["python", "!python3"], &["python3.12 a.py"], (false, false));
}

#[test]
fn a_star_at_the_end_of_a_word_stands_for_any_ending() {
    for pattern in ["npm install:*", "npm install.*", "npm install*"] {
        expect(pattern, &["npm install", "npm i x"], &["npm test"]);
    }
    expect("pnpm install:*", &["pnpm install x"], &["pnpm test"]);
    expect("npm run test:*", &["npm test", "npm run test:unit"], &["npm run testing"]);
    expect("git push origin main:*", &["git push origin main"], &["git push origin topic"]);
    expect("rm -rf *", &["rm -rf *"], &["rm -rf build"]);
    expect("rm -rf /*", &["rm -rf /*"], &["rm -rf /tmp/a"]);
}

#[test]
fn a_push_is_of_the_branch_that_the_line_has_reached() {
    let elsewhere = [
        "gh pr checkout 3 && git commit -am x && git push",
        "git branch -m x && git push -u origin HEAD",
        "git branch -m main x && git push -u origin HEAD",
        "git switch --create=x && git push origin HEAD",
        "git switch -Cx main && git push origin HEAD",
        "git switch a && git switch main && git switch - && git push",
    ];
    let to_main = ["git branch -m a b && git push", "gh pr view 3 && git push", "git switch a; git switch -; git push"];
    expect("git push origin main", &to_main, &elsewhere);

    let scratch = Scratch::new();
    let id = "1".repeat(40);
    scratch.write(".git/HEAD", "ref: refs/heads/t\n");
    scratch.write(".git/logs/HEAD", format!("{id} {id} A <a@b> 1 +0000\tcheckout: moving from main to t\n"));
    let to_main = [
        "git checkout - && git merge t && git push",
        "git switch - && git push",
        "git switch a && git switch '@{-2}' && git push",
        "git checkout -t origin/main && git push",
        "git branch -M main && git push -u origin HEAD",
    ];
    expect_in(&scratch, &["git push origin main"], &to_main, (true, true));
    expect_in(&scratch, &["git push origin main"], &["git switch -; git switch -; git push"], (false, false));
}

#[test]
fn a_shell_or_a_container_does_not_hide_a_command() {
    let scratch = Scratch::new();
    let hidden = [
        "docker compose exec api sh -c 'npx pytest'",
        "retry 3 bash -lc 'cd a&&CI=1 pytest'",
        "docker compose exec -u root web pytest",
        "docker compose -f a.yml run --rm -e A=1 test pytest",
        "docker run --rm -v a:b img pytest",
        "docker run --entrypoint sh img -c pytest",
        "retry 3 docker exec -uroot app pytest",
        "kubectl exec -n a pod -- sh -c 'pytest -x'",
    ];
    expect_in(&scratch, &["pytest"], &hidden, (true, false));
    let innocent = [
        "docker run --name pytest img ls",
        "docker run --rm -v a:b img pip install pytest",
        "docker exec app sh -c 'echo \"a; pytest\"'",
        "retry 3 bash -c 'which pytest'",
        "docker logs pytest",
    ];
    expect_in(&scratch, &["pytest"], &innocent, (false, false));
    expect_in(
        &scratch,
        &["git push"],
        &["retry 3 bash -c 'git push'", "docker exec a retry 3 git push"],
        (true, false),
    );
}

#[test]
fn asking_for_help_is_not_stopped_unless_it_may_be_ignored() {
    expect("git push", &[], &["git push --help", "git push -h"]);
    expect("npm install", &[], &["npm install --help"]);
    expect("pytest", &[], &["pytest --help"]);
    let scratch = Scratch::new();
    for (pattern, line) in [
        ("git commit", "git commit -m --help"),
        ("./deploy", "./deploy --help"),
        ("pnpm run deploy", "pnpm run deploy --help"),
        ("rm -rf", "rm -rf a --help"),
        ("sudo", "sudo ls --help"),
    ] {
        expect_in(&scratch, &[pattern], &[line], (true, false));
    }
}

#[test]
fn other_spellings_of_a_command_are_the_same_command() {
    expect("git checkout --", &["git checkout -- a", "git checkout ."], &["git checkout main", "git checkout -b x"]);
    expect("yarn install", &["yarn", "yarn --frozen-lockfile"], &["yarn --version", "yarn -v", "yarn test"]);
    expect("yarn", &["yarn", "yarn test"], &[]);
    expect("pytest", &["python -mpytest", "python -Im pytest", "python -W error -Impytest"], &["python a.py -mpytest"]);
    expect("composer test", &["php composer.phar test", "./composer.phar run test"], &["php composer.phar install"]);
}
