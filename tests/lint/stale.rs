//! These tests cover paths, scripts and versions that no longer describe the project.

use crate::{Scratch, findings, finds, helps, messages};

/// Each text, as the whole of `AGENTS.md`, gets `wanted` findings of this code and no other.
#[track_caller]
fn expect(scratch: &Scratch, code: &str, wanted: usize, texts: &[&str]) {
    let mut wrong = Vec::new();
    for text in texts {
        scratch.write("AGENTS.md", format!("{text}\n"));
        let found = findings(scratch);
        if found.len() != wanted || !found.iter().all(|finding| finding.starts_with(&format!("warning {code} "))) {
            wrong.push((text, found));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn without_history_a_missing_file_in_a_folder_that_exists_is_stale() {
    let files = ["src/a.ts", "docs/a.md", "scripts/a.sh", "web/src/b.ts", ".vscode/a.json"];
    let scratch = Scratch::with(&files.map(|file| (file, "")));
    scratch.write(".gitignore", "src/schema.ts\n");
    scratch.commit();
    let stale = [
        "Routes are in `src/routes.ts`.",
        "Routes are in src/routes.ts.",
        "See `src/routes.ts:12` for an example.",
        "Never edit `src/routes.ts`.",
        "Read [the guide](docs/guide.md#top).",
        "Read [the guide](GUIDE.md).",
        "Read [`src/routes.ts`](mdc:src/routes.ts).",
        "```sh\n./scripts/setup.sh --all\n```",
    ];
    expect(&scratch, "path-stale", 1, &stale);
    let fine = [
        "Routes are in `src/a.ts`, and the page in `src/b.ts` of web.",
        "Routes are in `lib/routes.ts`, `routes.ts` and `src/routes/`.",
        "Keep tests beside the code (e.g. `src/routes.test.ts`).",
        "## Examples\n\n- `src/routes.ts`",
        "Create `src/routes.ts` first.",
        "The build emits:\n\n- `src/routes.ts`",
        "Keep `docs/log.md` short.\n\nCreate `docs/log.md` on the first run.",
        "Read `docs/notes.md` if it exists.",
        "Name it `src/<name>.ts`, `src/myFeature.ts`, `src/foo.ts` or `src/*.spec.ts`.",
        "Never edit `dist/a.ts`, `src/schema.ts` or `.vscode/settings.json`.",
        "`src/routes.ts` was removed.",
        "See `docs/api.md` in that repo, `../other/docs/api.md` and https://example.com/docs/api.md.",
        "Call `src/a.get`, import `./b.js` and `@scope/src/c.ts`, and GET `/docs/api.md`.",
        "```ts\nimport a from 'src/routes.ts'\n```",
        "```sh\nnpx vitest src/routes.test.ts\n```",
        "<!-- src/routes.ts -->",
    ];
    expect(&scratch, "path-stale", 0, &fine);
}

#[test]
fn a_stale_path_is_shown_at_its_line_with_its_namesake() {
    let rule = "---\npaths: [\"src/**\"]\n---\r\n# Routes\r\n\r\nThey are\r\nin `src/routes.ts`.\r\n";
    let files = [(".claude/rules/a.md", rule), ("src/a.ts", ""), ("lib/routes.ts", "")];
    let scratch = finds(&files, &["warning path-stale .claude/rules/a.md:7"]);
    assert_eq!(helps(&scratch), "correct the path; the only file of that name is lib/routes.ts");
}

fn with_history() -> Scratch {
    let files = ["src/a.ts", "src/routes.ts", "src/dead.ts", "old/x/one.ts", "old/x/two.ts", "setup.sh"];
    let scratch = Scratch::new();
    files.iter().for_each(|file| scratch.write(file, format!("the text of {file}\n")));
    scratch.commit();
    scratch.git(&["mv", "src/routes.ts", "src/router.ts"]);
    scratch.git(&["mv", "old", "lib"]);
    scratch.git(&["rm", "src/dead.ts", "setup.sh"]);
    scratch.commit();
    scratch.git(&["mv", "src/router.ts", "lib/router.ts"]);
    scratch.commit();
    scratch
}

#[test]
fn git_says_where_a_path_went() {
    let scratch = with_history();
    let commit = scratch.git(&["rev-parse", "--short", "HEAD~1"]);
    scratch.git(&["mv", "src/a.ts", "lib/a.ts"]);
    scratch.write("AGENTS.md", "`src/routes.ts`\n\n`old/x/`\n\n`src/dead.ts`\n\n`src/a.ts`\n\nRun `setup.sh`.\n");
    let expected = [
        "`src/routes.ts` has moved to lib/router.ts".to_owned(),
        "`old/x/` has moved to lib/x".to_owned(),
        format!("`src/dead.ts` is gone: commit {} removed it", commit.trim()),
        "`src/a.ts` has moved to lib/a.ts".to_owned(),
        format!("`setup.sh` is gone: commit {} removed it", commit.trim()),
    ];
    assert_eq!(messages(&scratch), expected.join("\n"));
}

#[test]
fn with_history_a_path_that_never_existed_is_not_gone() {
    let scratch = with_history();
    let fine = ["Routes are in `src/never.ts`.", "We removed `src/dead.ts`.", "Do not add `setup.sh` again."];
    expect(&scratch, "path-stale", 0, &fine);
    expect(&scratch, "path-stale", 1, &["Add each route to `src/routes.ts`.", "```sh\ncat src/dead.ts\n```"]);

    scratch.write("AGENTS.md", fine[0]);
    scratch.commit();
    let url = format!("file://{}", scratch.root.display());
    scratch.git(&["clone", "-q", "--depth", "2", &url, "../shallow"]);
    assert!(scratch.run(&["-C", "../shallow", "check"]).out.contains("there is no file `src/never.ts`"));
}

#[test]
fn a_file_that_a_sparse_checkout_leaves_out_is_not_gone() {
    let scratch = Scratch::with(&[("AGENTS.md", "See `docs/a.md`.\n"), ("docs/a.md", ""), ("docs/in/b.md", "")]);
    scratch.commit();
    scratch.git(&["sparse-checkout", "set", "--no-cone", "/AGENTS.md", "/docs/in"]);
    assert!(!scratch.path("docs/a.md").exists());
    assert_eq!(messages(&scratch), "");
}

#[test]
fn a_package_script_that_no_manifest_defines_is_stale() {
    let scratch = Scratch::with(&[
        ("package.json", "\u{feff}{\"scripts\": {\"build\": \"tsc\", \"test:unit\": \"vitest\"}}"),
        ("web/package.json", r#"{"scripts": {"dev": "vite"}}"#),
    ]);
    let stale = [
        "Run `npm run lint`.",
        "Run npm run lint first.",
        "Run `npm test`.",
        "Run `pnpm test:e2e --watch`.",
        "Run `yarn lint`.",
        "Run `pnpm --filter web run check`.",
        "```bash\n$ CI=1 npm run build && npm run deploy # ship\n```",
    ];
    expect(&scratch, "script-stale", 1, &stale);
    let fine = [
        "Run `npm run build`, `cd web && pnpm dev` and `yarn test:unit -u`.",
        "Run `npm install`, `pnpm tsc`, `yarn run tsc`, `bun test` and `bun run src/a.ts`.",
        "Run `npm run <script>`, `npm run test:*` and `npm run lint --if-present`.",
        "Use npm run to start things.",
        "Never use `npm run lint`.",
        "Run a linter, such as `npm run lint`.",
        "Run `cd ../docs && npm run lint`, `make test` and `just test`.",
        "```yaml\nnpm run lint\n```",
    ];
    expect(&scratch, "script-stale", 0, &fine);

    scratch.write("AGENTS.md", "# Tests\n\n```\nnpm run build\nnpm run test:units\n```\n");
    assert_eq!(findings(&scratch), ["warning script-stale AGENTS.md:5"]);
    assert_eq!(helps(&scratch), "did you mean `test:unit`?");
}

#[test]
fn a_make_target_or_a_just_recipe_that_is_not_defined_is_stale() {
    let makefile =
        "include mk/db.mk\n-include .env\nTOOLS := lint vet\nbuild test: deps\n\tcc: a\ndocker-%:\n$(TOOLS):\n";
    let justfile = "set shell := [\"sh\"]\nalias t := test\nmod docs\n[unix]\n@test filter='a':\n  cargo: test\n";
    let scratch = Scratch::with(&[("Makefile", makefile), ("mk/db.mk", "migrate:\r\n"), ("justfile", justfile)]);
    let stale = ["`make gen`", "`make -j 4 build cc`", "`just lint`", "`just cargo`", "```\njust shell a\n```"];
    expect(&scratch, "script-stale", 1, &stale);
    let fine = [
        "`make`, `make test V=1`, `make migrate`, `make docker-web` and `make vet`",
        "`just`, `just --list`, `just test a`, `just t` and `just docs::build`",
        "Always make backups, and just ask.",
        "```\nmake sure it builds\njust keep it short and simple\n```",
    ];
    expect(&scratch, "script-stale", 0, &fine);

    scratch.write("Makefile", "include $(SDK)/rules.mk\n");
    expect(&scratch, "script-stale", 0, &["`make gen`"]);
}

#[test]
fn a_major_version_that_the_manifests_contradict_is_stale() {
    let package = r#"{"engines": {"node": ">=20 <23"}, "peerDependencies": {"vue": "^2 || ^3"},
        "dependencies": {"next": "15.1.0", "tailwindcss": "~4.0", "time": "^1", "zod": "catalog:"}}"#;
    let scratch = Scratch::with(&[
        ("package.json", package),
        ("web/package.json", r#"{"dependencies": {"react": "^19"}}"#),
        ("Cargo.toml", "[workspace.dependencies]\naxum = { version = \"0.8.1\" }\n"),
        ("api/pyproject.toml", "[project]\nrequires-python = \">=3.11\"\ndependencies = [\"Django[a]>=5.1,<6\"]\n"),
    ]);
    let stale = [
        "We use React 17.",
        "- **React**: v18.2 with hooks",
        "| React | 18.x |",
        "Install `react@18`.",
        "Use Node.js 18.",
        "Use Node 24+.",
        "Next.js 14 (App Router)",
        "Tailwind CSS 3",
        "Routes use axum 0.7.",
        "Python 3.9",
        "Django 4.2 and Postgres",
    ];
    expect(&scratch, "version-stale", 1, &stale);
    let fine = [
        "We use React 19.2, Vue 2, Node 22, Next.js 15, axum 0.8, Python 3, Python 3.13 and Django 5.",
        "React 18+, React 18 or later, Node >= 18.",
        "Storybook: react :19221, vue :19231.",
        "For React 17, ask first.",
        "We migrated from React 17.",
        "Do not use React 17 patterns.",
        "React Native 0.74, Zod 3 and Angular 12.",
        "Do the next 3 steps in time 30, from node 5.",
        "```json\n\"react\": \"^17\"\n```",
    ];
    expect(&scratch, "version-stale", 0, &fine);

    scratch.write("AGENTS.md", "# Stack\n\nWe use React 17.\n");
    assert_eq!(findings(&scratch), ["warning version-stale AGENTS.md:3"]);
    assert_eq!(messages(&scratch), "the rule says React 17, but web/package.json has react `^19`");
}

#[test]
fn a_nested_rule_is_held_to_its_own_manifest() {
    let files = [
        ("web/package.json", r#"{"dependencies": {"react": "^19"}}"#),
        ("admin/package.json", r#"{"dependencies": {"react": "^17"}}"#),
        ("AGENTS.md", "Some of it is React 17.\n"),
        ("admin/AGENTS.md", "Use React 17.\n"),
        ("web/src/AGENTS.md", "Write React 17.\n"),
    ];
    finds(&files, &["warning version-stale web/src/AGENTS.md:1"]);
}
