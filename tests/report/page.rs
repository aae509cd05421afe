//! These tests cover `report --html`.

use crate::session::*;
use crate::support::Scratch;
use crate::*;

#[test]
fn the_page_has_its_charts_and_table_and_needs_nothing_else() {
    let scratch = Scratch::with(&[ALWAYS, GUARD, ("CLAUDE.md", "Twenty characters...\n")]);
    started(&scratch, "claude", "one").write("gen/a.ts");
    scratch.run(&["report", "--html", "out/page.html"]).exits(0);
    let page = scratch.read("out/page.html");
    for part in [
        r#"<code>CLAUDE.md</code><span class="bar"><i class="theirs" style="width:100.0%""#,
        r#"<code>GEMINI.md</code><span class="bar"><i class="ours" style="width:50.0%""#,
        "Claude Code <small>1 session</small>",
        r#"title="1 blocked""#,
        r#"<table class="sortable">"#,
        r#"data-value="20">20</td>"#,
    ] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
    for outside in ["http:", "https:", "src=", "href=", "url(", "@import", scratch.top.to_str().unwrap()] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a file name that Windows refuses")]
fn a_name_stays_text_wherever_it_stands() {
    let name = ".claude/rules/<img>\"&.md";
    let scratch = Scratch::with(&[(name, &"Dear words.\n".repeat(100))]);
    for number in 0..10 {
        started(&scratch, "claude", number);
    }
    scratch.run(&["report", "--html", "page.html"]).exits(0);
    let page = scratch.read("page.html");
    assert!(!page.contains("<img"));
    // In the advice, the chart, and the table's cell and its title.
    assert_eq!(page.matches("&lt;img&gt;&quot;&amp;.md").count(), 4);
}

#[test]
fn a_page_that_cannot_be_written_is_an_error_that_names_it() {
    let scratch = Scratch::with(&[ALWAYS]);
    let ran = scratch.run(&["report", "--html", "GEMINI.md/page.html"]).exits(2);
    assert!(ran.err.contains("cannot write the file") && ran.err.contains("GEMINI.md/page.html"));
}
