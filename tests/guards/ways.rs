//! These tests cover lines whose effect depends on what is on the disk, or on a program's filters.

use super::Verdict::{Passes, Refused};
use super::*;

fn project() -> Guarded {
    let project = Guarded::new("deny");
    project.write(".inforce/rules/gen.md", guard("src/gen/**", "deny"));
    for file in ["src/gen/a.ts", "src/app/a.ts", "new/gen/a.ts", "new/app/a.ts", "api/a.ts"] {
        project.write(file, "a\n");
    }
    let diff = |file: &str| format!("--- a/{file}\n+++ b/{file}\n@@ -1 +1 @@\n-a\n+b\n");
    project.write("fix.patch", diff("src/gen/a.ts"));
    project.write("saved.patch", format!("\u{feff}{}", diff("src/gen/a.ts").replace('\n', "\r\n")));
    project.write("short.patch", diff("gen/a.ts"));
    project.write("app.patch", diff("src/app/a.ts"));
    project
}

#[test]
fn git_may_not_put_back_a_guarded_file() {
    let project = project();
    let refused = [
        "git checkout src/gen/a.ts",
        "git checkout src/gen/deleted.ts",
        "git checkout src/gen/a.ts src/app/a.ts",
        "git checkout --theirs src/gen/a.ts",
        "git checkout src/gen",
        "git -C src checkout gen/a.ts",
        "git restore src/gen",
    ];
    project.expect_of_lines(Refused, &refused);
    project.expect_of_lines(Passes, &["git checkout main", "git checkout -b src/gen/a.ts", "git restore ."]);
}

#[test]
fn a_patch_file_is_read() {
    let project = project();
    let refused = [
        "git apply fix.patch",
        "git apply saved.patch",
        "git apply -R --3way app.patch fix.patch",
        "git apply f*.patch",
        "git apply < fix.patch",
        "git apply --directory=src short.patch",
        "git am fix.patch",
        "patch -p1 < fix.patch",
        "patch -p1 -i fix.patch",
        "patch -d src -p1 < short.patch",
        "cat fix.patch | patch -p1",
        "cat > app.patch <<EOF\n--- a/src/gen/a.ts\n+++ b/src/gen/a.ts\nEOF\ngit apply app.patch",
    ];
    project.expect_of_lines(Refused, &refused);
    let passing = [
        "git apply app.patch",
        "git apply missing.patch",
        "git apply --check fix.patch",
        "git apply --exclude='src/gen/*' fix.patch",
        "patch --dry-run -p1 < fix.patch",
        "patch -p2 < fix.patch",
    ];
    project.expect_of_lines(Passes, &passing);
}

#[test]
fn a_cd_into_a_missing_folder_leaves_the_shell_where_it_was() {
    let project = project();
    let refused = [
        "if [ -d web ]; then cd web; fi; rm src/gen/a.ts",
        "[ -d web ] && cd web; rm src/gen/a.ts",
        "npm test; cd web; rm src/gen/a.ts",
        "cd web 2>/dev/null || true; rm src/gen/a.ts",
        "cd web || cd src; rm gen/a.ts",
        "cd src || cd api; rm gen/a.ts",
        "if [ -n \"$A\" ]; then cd api; else rm src/gen/a.ts; fi",
        "cd api & rm src/gen/a.ts",
    ];
    project.expect_of_lines(Refused, &refused);
    let passing = [
        "if [ -d api ]; then cd api; fi; rm src/gen/a.ts",
        "if [ -d web ]; then cd web; rm src/gen/a.ts; fi",
        "cd web && rm src/gen/a.ts",
        "cd web || exit 1; rm src/gen/a.ts",
        "set -e; cd web; rm src/gen/a.ts",
        "mkdir -p web/a; cd web/a; touch src/gen/a.ts",
        "git clone ../web.git\ncd web\nrm src/gen/a.ts",
    ];
    project.expect_of_lines(Passes, &passing);
}

#[test]
fn a_removal_reaches_only_as_deep_as_it_is_told() {
    let project = project();
    let refused = [
        "find src/gen -maxdepth 1 -name '*.ts' -delete",
        "find src -maxdepth 2 -type f -exec rm {} +",
        "find src -mindepth 2 -name '*.ts' -delete",
        "find src -maxdepth 1 -name gen -exec rm -r {} +",
    ];
    project.expect_of_lines(Refused, &refused);
    let passing = [
        "find src -maxdepth 1 -name '*.ts' -delete",
        "find src -maxdepth 1 -type f -delete",
        "find src -maxdepth 1 -type f -exec mv {} api ';'",
        "find src -mindepth 3 -name '*.ts' -delete",
        "rm -f src/*",
    ];
    project.expect_of_lines(Passes, &passing);
}

#[test]
fn a_formatter_may_not_rewrite_a_guarded_file() {
    let project = project();
    let refused = [
        "prettier -w src/gen/a.ts",
        "pnpm prettier -w src/gen",
        "npm run lint -- --fix src/gen/a.ts",
        "eslint --fix --ignore-pattern dist src/gen/a.ts",
        "gofmt -w src/gen/a.go",
        "clang-format -i src/gen/a.c",
        "python -m black src/gen/a.py",
    ];
    project.expect_of_lines(Refused, &refused);
    let passing = [
        "eslint --fix --ignore-pattern 'src/gen/*.ts' src/app",
        "prettier -w 'src/**/*.ts' '!src/gen/**'",
        "ruff check --fix --exclude src/gen/a.py src",
        "prettier -w .",
        "prettier -c src/gen/a.ts",
        "ruff format --diff src/gen/a.py",
        "terraform fmt -check src/gen",
        "tsc -w src/gen/a.ts",
    ];
    project.expect_of_lines(Passes, &passing);
}

#[test]
fn rsync_copies_what_it_does_not_exclude() {
    let project = project();
    let refused = ["rsync -a new/ src/", "rsync -a --exclude app new/ src/", "rsync -a --delete api/ src/"];
    project.expect_of_lines(Refused, &refused);
    let passing = [
        "rsync -a --exclude gen new/ src/",
        "rsync -a --exclude=/gen/ --delete new/ src",
        "rsync -a --exclude 'gen/**' new/ src/",
        "rsync -a --exclude '*.ts' new/ src/",
        "rsync -a --exclude-from list new/ src/",
        "rsync -a api/ src/",
    ];
    project.expect_of_lines(Passes, &passing);
}

#[test]
fn a_nested_guard_is_seen_past_2000_paths_and_below_a_copy() {
    let project = project();
    project.write("z/api/.inforce/rules/schema.md", guard("schema.sql", "deny"));
    project.write("z/api/schema.sql", "");
    project.write("copy/z/api/schema.sql", "");
    let others: String = (0..2100).map(|number| format!("api/{number} ")).collect();
    project.expect_of_lines(Refused, &[&format!("touch {others} z/api/schema.sql"), "cp -r copy/z ."]);
    project.expect_of_lines(Passes, &[&format!("touch {others} z/api/other.sql")]);
}
