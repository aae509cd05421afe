//! The amount that `verify` reads depends on the size of the change, not of the repository.

use super::support::Scratch;
use super::{NO_LOG, findings, project, sh};

/// Counts the fetches that a partial clone has made.
fn fetches(scratch: &Scratch) -> usize {
    let packs = std::fs::read_dir(scratch.path(".git/objects/pack")).unwrap();
    packs.filter(|pack| pack.as_ref().unwrap().path().extension().is_some_and(|ending| ending == "promisor")).count()
}

#[test]
#[cfg_attr(windows, ignore = "runs a Unix program")]
fn a_partial_clone_fetches_only_what_is_judged_and_that_at_once() {
    let mut scratch = project(&[NO_LOG]);
    scratch.write("web/.inforce/rules/r.md", "---\nforbid: alert\n---\nNo.\n");
    sh(
        &scratch,
        r#"mkdir src docs; for n in $(seq 20); do echo "page $n" > docs/$n.md; echo "old $n" > src/$n.ts; done
           git add -A; git commit -qm One; git switch -qc topic
           for n in $(seq 20); do echo more >> docs/$n.md; echo "new $n" > src/$n.ts; done
           echo 'console.log(1)' > src/1.ts; git commit -qam Two; git config uploadpack.allowFilter true
           git clone -q --filter=blob:none --sparse "file://$PWD" ../clone; git -C ../clone sparse-checkout set .inforce"#,
    );
    scratch.root = scratch.top.join("clone");
    let before = fetches(&scratch);
    scratch.run(&["verify", "--staged"]).exits(0);
    scratch.run(&["verify"]).exits(0);
    assert_eq!(fetches(&scratch), before);

    assert_eq!(findings(&scratch, &["verify", "--base", "origin/main"]), ["error forbidden-line src/1.ts:1"]);
    assert_eq!(fetches(&scratch), before + 1);
    let objects = scratch.git(&["rev-list", "--objects", "--all", "--missing=print"]);
    assert_eq!(objects.lines().filter(|line| line.starts_with('?')).count(), 41, "the pages and the other rule");
}
