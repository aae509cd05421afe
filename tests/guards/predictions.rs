//! These tests cover what `predict` says about a call: its touches, its new text, and the other checkouts that it
//! reaches.

use inforce::testing::base::User;
use inforce::testing::effects::{self, Call, Edit, Effects, Evidence, Touch};
use inforce::testing::repo::Project;

use super::*;

fn project() -> Scratch {
    Scratch::with(&[("src/a.ts", "old\n"), ("src/b.ts", ""), ("db/a.sql", "")])
}

fn shell(line: &str) -> Call {
    Call::Shell { command: line.to_owned(), folder: None, in_background: false }
}

fn predict_in(scratch: &Scratch, checkout: &str, call: &Call) -> Effects {
    effects::predict(call, &scratch.root, &Project::find(&scratch.path(checkout)), &User::with([].into())).0
}

fn predict(scratch: &Scratch, call: &Call) -> Effects {
    predict_in(scratch, ".", call)
}

fn shown(touches: &[Touch]) -> Vec<String> {
    let verb = |touch: &Touch| match (touch.writes, touch.is_formatting) {
        (false, _) => "read",
        (true, false) => "write",
        (true, true) => "format",
    };
    touches.iter().map(|touch| format!("{} {}", verb(touch), touch.path)).collect()
}

fn edits(scratch: &Scratch, call: &Call) -> Vec<(String, Edit)> {
    predict(scratch, call).edits.into_iter().map(|(path, edit)| (path.to_string(), edit)).collect()
}

fn whole(path: &str, text: &str) -> (String, Edit) {
    (path.to_owned(), Edit::Whole(text.to_owned()))
}

fn append(path: &str, text: &str) -> (String, Edit) {
    (path.to_owned(), Edit::Append(text.to_owned()))
}

fn replace(path: &str, old: &str, new: &str) -> (String, Edit) {
    (path.to_owned(), Edit::Replace { old: old.to_owned(), new: new.to_owned(), is_all: false })
}

#[test]
fn the_text_that_a_line_writes_is_known() {
    let scratch = project();
    for (line, wanted) in [
        ("cat > a <<'EOF'\nx $y\nEOF", vec![whole("a", "x $y\n")]),
        ("v=1; cat <<EOF >> a\n'$v' \\$w \"$z\"\nEOF", vec![append("a", "'1' $w \"…\"\n")]),
        (
            "cd src && cat <<-EOF | tee -a a b >/dev/null\n\tx\n\tEOF",
            vec![append("src/a", "x\n"), append("src/b", "x\n")],
        ),
        ("echo x  'y  z' -v > a", vec![whole("a", "x y  z -v\n")]),
        ("echo -ne 'x\\ny' >> a", vec![append("a", "x\ny")]),
        ("printf '%s=%d%%\\n' x 1 y 2 > a", vec![whole("a", "x=1%\ny=2%\n")]),
        ("{ echo x; cat b; echo y; } > a", vec![whole("a", "x\ny\n")]),
        ("tee a <<< $'x\\ny'", vec![whole("a", "x\ny\n")]),
        ("bash -c \"echo x\" > a", vec![whole("a", "x\n")]),
        ("cat > a <<EOF\nx\nEOF\nfi", vec![whole("a", "x\n")]),
        ("echo x 2> a", vec![]),
        ("echo x | sed s/x/y/ > a", vec![]),
        ("{ echo x >&2; } > a", vec![]),
        ("cat src/a.ts > a; mv src/b.ts b; find . -name x > c", vec![]),
    ] {
        assert_eq!(edits(&scratch, &shell(line)), wanted, "{line}");
    }
}

#[test]
fn a_long_here_document_is_known_to_its_end() {
    let text = "const a = `${b}`;\n".repeat(10_000);
    assert!(edits(&project(), &shell(&format!("cat > a <<'EOF'\n{text}EOF"))) == [whole("a", &text)]);
}

#[test]
fn each_hunk_of_a_patch_is_an_edit_and_a_move_is_none() {
    let body = "*** Add File: new\n+x\n+y\n\
        *** Update File: src/a.ts\n@@ fn a\n one\n-two\n+2\n\n three\n@@\n+last\n\
        *** Update File: src/b.ts\n*** Move to: src/c.ts\n\
        *** Update File: db/a.sql\n*** Move to: db/b.sql\n@@\n-a\n+b";
    let wanted = [
        whole("new", "x\ny\n"),
        replace("src/a.ts", "one\ntwo\n\nthree", "one\n2\n\nthree"),
        append("src/a.ts", "last\n"),
        replace("db/b.sql", "a", "b"),
    ];
    let scratch = project();
    assert_eq!(edits(&scratch, &Call::Patch(patch(body))), wanted);
    assert_eq!(edits(&scratch, &Call::Patch(patch(body).replace('\n', "\r\n"))), wanted);
    assert_eq!(edits(&scratch, &shell(&format!("apply_patch <<'EOF'\n{}\nEOF", patch(body)))), wanted);
}

#[test]
fn a_diff_that_git_made_is_read_from_its_file() {
    let scratch = Scratch::with(&[("a.sql", "-- a\nb\n"), ("moved", "same\n"), ("gone", "x\n")]);
    scratch.commit();
    scratch.git(&["mv", "moved", "there"]);
    scratch.git(&["rm", "gone"]);
    scratch.write("a.sql", "++ a\nb\n");
    scratch.write("né w", "y\n");
    scratch.git(&["add", "-A"]);
    scratch.write("sub/fix.patch", scratch.git(&["diff", "--cached"]));

    let wanted = [replace("a.sql", "-- a\nb", "++ a\nb"), whole("gone", ""), whole("né w", "y\n")];
    assert_eq!(edits(&scratch, &shell("patch -p1 < sub/fix.patch")), wanted);
    assert_eq!(edits(&scratch, &shell("cd sub; git apply fix.patch")), wanted);
    assert_eq!(edits(&scratch, &shell("git apply -R sub/fix.patch"))[1], whole("gone", "x\n"));
    let touches = shown(&predict(&scratch, &shell("git apply sub/fix.patch")).touches);
    assert!(touches.ends_with(&["write moved".into(), "write there".into()]), "{touches:?}");
}

#[test]
fn an_unknown_tool_reads_what_exists_and_may_write_anything() {
    let call = Call::Unknown {
        shows_its_reads: false,
        reads: vec!["src/a.ts".into(), "users/42".into()],
        writes: vec!["src/new.ts".into()],
        edits: vec![Edit::Whole("x".into())],
    };
    let scratch = project();
    assert_eq!(shown(&predict(&scratch, &call).touches), ["read src/a.ts", "write src/new.ts"]);
    assert_eq!(edits(&scratch, &call), [whole("src/new.ts", "x")]);
    assert!(
        predict(&scratch, &Call::Unknown { reads: vec![], writes: vec![], edits: vec![], shows_its_reads: false })
            .may_write
    );
    for call in [Call::Read("a".into()), Call::Search { paths: vec![], shows: vec![] }, shell("ls")] {
        assert!(!predict(&scratch, &call).may_write, "{call:?}");
    }
}

#[test]
fn each_command_has_its_own_changes_and_a_formatters_are_marked() {
    let effects = predict(&project(), &shell("prettier -w src/*.ts && rm src/b.ts"));
    assert_eq!(shown(&effects.touches), ["format src/a.ts", "format src/b.ts", "write src/b.ts"]);
    let counts: Vec<usize> = effects.commands.iter().map(|command| command.changes.len()).collect();
    assert_eq!(counts, [2, 1]);
}

#[test]
fn a_path_in_another_checkout_is_that_checkouts_touch() {
    let scratch = project();
    scratch.commit();
    scratch.git(&["worktree", "add", "-q", ".worktrees/feat"]);
    scratch.git(&["worktree", "add", "-q", "../sibling"]);
    for checkout in [".worktrees/feat", "../sibling"] {
        for line in [
            format!("rm {checkout}/src/a.*"),
            format!("cd {checkout}/db && rm \"$(git rev-parse --show-toplevel)/src/a.ts\""),
        ] {
            let here = predict(&scratch, &shell(&line));
            assert_eq!(here.touches, [], "{line}");
            let written: Vec<_> = here.elsewhere.iter().filter(|path| path.writes).map(|path| &path.path).collect();
            assert_eq!(written, [&dunce::canonicalize(scratch.path(checkout).join("src/a.ts")).unwrap()], "{line}");
            let there = shown(&predict_in(&scratch, checkout, &shell(&line)).touches);
            assert_eq!(there.last().unwrap(), "write src/a.ts", "{line}");
        }
    }

    let removal = shell("rm -r .worktrees");
    let here = predict(&scratch, &removal);
    assert_eq!(here.contents, []);
    assert_eq!(here.elsewhere[0].path, scratch.path(".worktrees/feat"));
    assert!(predict_in(&scratch, ".worktrees/feat", &removal).contents.iter().any(|path| path.as_str() == "src/a.ts"));
}

#[test]
fn the_files_in_a_diff_that_git_printed_were_read() {
    let scratch = project();
    scratch.commit();
    scratch.write("db/a.sql", "x\n");
    let observed = |line: &str, output: &str| {
        effects::shown_in_output(&predict(&scratch, &shell(line)).commands, output, &Project::find(&scratch.root))
    };
    let diff = scratch.git(&["diff"]);
    assert_eq!(shown(&observed("cd src && git diff | head -50", &diff)), ["read db/a.sql"]);
    assert_eq!(observed("git diff", &diff)[0].evidence, Evidence::Observed);
    assert_eq!(shown(&observed("git diff", &scratch.git(&["diff", "--no-prefix"]))), ["read db/a.sql"]);
    let all = ["read db/a.sql", "read src/a.ts", "read src/b.ts"];
    assert_eq!(shown(&observed("git log -p", &scratch.git(&["log", "-p"]))), all);

    assert_eq!(observed("git diff --stat", &scratch.git(&["diff", "--stat"])), []);
    assert_eq!(observed("cat fix.patch", &diff), []);
    assert_eq!(observed("git -C ../other diff", &diff), []);
}
