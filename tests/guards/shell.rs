//! These tests run shell lines against `write: deny`.

use super::Verdict::{Passes, Refused};
use super::*;

/// Each line of `lines` is a shell line, in which `\n` stands for a line end and `FILE` for the guarded file.
#[track_caller]
fn expect(wanted: Verdict, lines: &str) {
    let lines: Vec<String> =
        lines.lines().map(|line| line.trim().replace("FILE", SHIPPED).replace("\\n", "\n")).collect();
    Guarded::new("deny").expect_of_lines(wanted, &lines.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn a_redirection_is_refused() {
    expect(
        Refused,
        r#"echo x > FILE
        echo x >>FILE
        make &> FILE
        make 2> "FILE"
        : >| FILE
        > db/migrations/new.sql
        { echo a; echo b; } > FILE
        cat > FILE <<'EOF'\nit's here\nEOF
        cat <<EOF >> FILE\nx\nEOF
        cat > FILE <<EOF\nnever closed
        echo x | sudo tee -a src/a.ts FILE >/dev/null"#,
    );
}

#[test]
fn a_rewrite_in_place_is_refused() {
    expect(
        Refused,
        r#"sed -i 's/a/b/' FILE
        sed -i '' 's/a/b/' FILE
        sed -i "" -e 's/a/b/' -e 's/c/d/' FILE
        sed -i.bak s/a/b/ FILE
        sed -i .bak s/a/b/ FILE
        sed -Ei s/a/b/ src/a.ts FILE
        sed --in-place=.old s/a/b/ FILE
        perl -pi -e 's/a/b/' FILE
        awk -i inplace '{print}' FILE
        truncate -s 0 FILE
        dd if=/dev/zero of=FILE
        sort -o FILE FILE
        curl -sSLo FILE https://example.invalid/a
        npx prettier --write FILE
        git checkout HEAD~1 -- FILE
        git checkout HEAD~1 FILE
        git restore --staged --worktree FILE
        git apply <<EOF\n--- a/FILE\n+++ b/FILE\nEOF
        git apply <<EOF\ndiff --git a/FILE b/a.sql\nrename from FILE\nrename to a.sql\nEOF
        cat <<EOF | patch -d db -p1\n--- a/migrations/001.sql\n+++ b/migrations/001.sql\nEOF
        cd db && apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: migrations/001.sql\n*** End Patch\nEOF"#,
    );
}

#[test]
fn a_move_a_copy_or_a_removal_is_refused() {
    expect(
        Refused,
        r#"rm FILE
        /bin/rm -f -- FILE
        rm -rf db/migrations/
        rm -rf db
        rm -rf .
        rm -rf ../repo
        mv db database
        mv FILE src/
        mv FILE{,.bak}
        mv src/a.ts db/migrations
        cp src/a.ts FILE
        cp -t db/migrations src/a.ts
        cp -r db/seeds/. db/migrations
        cp src/a.ts db/migrati*s/
        rsync -a db/seeds/ db/migrations
        ln -sf ../../src/a.ts FILE
        git rm -r db
        git -C db mv migrations old"#,
    );
}

#[test]
fn wildcards_are_followed() {
    expect(
        Refused,
        r#"rm db/migrations/*.sql
        rm db/*/00?.sql
        rm -r db/{seeds,migrations}
        rm -rf *
        sed -i s/a/b/ db/**/*.sql
        find db -name '*.sql' -delete
        find -name '*.tmp' -delete -o -name '*.sql' -delete
        find . -type f -name '00*' -exec sed -i s/a/b/ {} +
        find db -name '*.sql' -print0 | xargs -0 rm
        echo FILE | xargs -I{} mv {} {}.old"#,
    );
}

#[test]
fn folders_variables_and_inner_commands_are_followed() {
    expect(
        Refused,
        r#"cd db && rm migrations/001.sql
        cd db/migrations; echo x > 003.sql
        cd src && cd - && rm FILE
        pushd src; popd; rm FILE
        (cd src && ls); rm FILE
        (cd db/migrations && touch 003.sql)
        cd "$(git rev-parse --show-toplevel)/db" && rm -r migrations
        bash -lc 'cd db && rm migrations/001.sql'
        sh <<EOF\nrm FILE\nEOF
        echo 'rm FILE' | sh
        eval "rm FILE"
        echo "$(rm FILE)"
        if true; then rm FILE; fi
        for f in db/migrations/*.sql; do sed -i s/a/b/ "$f"; done
        for n in 1 2; do touch "db/migrations/00$n.sql"; done
        while read n; do rm "db/migrations/$n"; done < list
        f=FILE; echo x > "$f"
        export D=db; rm -r ${D}/migrations
        all="src/a.ts FILE"; rm $all
        rm "$PWD/FILE"
        A=1 timeout -s KILL 5 env B=2 nice -n 5 rm FILE
        cd db; rm "migrations/001.sql" "never closed
        99999999999999999999> a; rm FILE
        rm ~99999999999999999999999 ~+ ~- FILE"#,
    );
}

#[test]
fn reads_mentions_and_neighbours_pass() {
    expect(
        Passes,
        r#"cat FILE > copy.sql
        sed -n 1,5p FILE
        sed s/a/b/ FILE > copy.sql
        sed -i 's|FILE|x|' src/a.ts
        wc -l < FILE
        cp FILE src/
        cp -r db backup
        cp src/a.ts db/
        ln -s FILE latest.sql
        echo "rm FILE"
        echo 'x > FILE' >> notes.md
        ls # rm FILE
        cat > notes.md <<EOF\nrm FILE\necho x > FILE\nEOF
        (cd db/migrations); touch 003.sql
        cd "$ELSEWHERE" && rm FILE
        rm db/migrations.md db/seeds/*.sql
        rm -f db/migrations/*.tmp
        rm -rf "$UNSET"/db
        git diff -- FILE
        git add FILE
        git rm --cached FILE
        git restore --staged FILE
        git apply --check <<EOF\n--- a/FILE\n+++ b/FILE\nEOF
        rsync -an db/seeds/ db/migrations
        find db -name '*.sql' -exec cat {} +
        find db -type f -size +9M -delete
        find . -type l -delete
        ruby -rminitest/autorun check.rb FILE
        prettier --config db/migrations/a.json --write src/a.ts
        [[ a > FILE ]]
        echo "a; rm FILE" "never closed"#,
    );
}
