//! Parses a file into the syntax tree that all rules then search, within limits of size, depth and time.

mod damage;
mod language;

use std::ops::{ControlFlow, Range};
use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::{Duration, Instant};

use ast_grep_config::RuleCore;
use ast_grep_core::AstGrep;
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_language::SupportLang;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, TreeCursor};

pub use self::damage::Damage;
pub use self::language::Language;

const MAX_BYTES: usize = 2 << 20;
/// Parsing a file may take this long, and so may each search of it.
const MAX_TIME: Duration = Duration::from_secs(3);
const MAX_DEPTH: usize = 5_000;
/// ast-grep's matching is recursive. So a deeper tree is searched on a thread with a stack of `DEEP_STACK` bytes.
const SHALLOW: usize = 100;
const DEEP_STACK: usize = 128 << 20;

pub struct Tree {
    root: AstGrep<StrDoc<SupportLang>>,
    /// This holds the kind of each node, in the order of the text. A search reads it instead of walking the tree again.
    kinds: Vec<u16>,
    depth: usize,
    /// This is `None` if the file has no syntax error.
    pub damage: Option<Damage>,
}

/// This says why a file could not be searched.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Size,
    Depth,
    Time,
    /// ast-grep or the parser failed.
    Failure,
}

pub struct Found {
    pub bytes: Range<usize>,
    /// These bytes tell the match from others. They are those of an enclosing node if the match is one word.
    pub context: Range<usize>,
    /// It may be an effect of a syntax error.
    pub is_in_doubt: bool,
}

/// A query is one compiled ast-grep rule.
pub struct Query {
    pub rule: RuleCore,
    /// It can match only the nodes whose kind is true here.
    pub kinds: Vec<bool>,
    /// It looks at other nodes than the match, as `inside` does.
    pub depends_on_surroundings: bool,
}

impl Obstacle {
    pub const ALL: [Self; 4] = [Self::Size, Self::Depth, Self::Time, Self::Failure];

    /// Returns a clause whose subject is the file.
    pub fn clause(self) -> &'static str {
        match self {
            Self::Size => "is over 2 MiB",
            Self::Depth => "nests more than 5,000 levels deep",
            Self::Time => "takes more than 3 seconds to parse or search",
            Self::Failure => "cannot be parsed",
        }
    }
}

impl Tree {
    pub fn parse(text: &str, language: Language) -> Result<Self, Obstacle> {
        if text.len() > MAX_BYTES {
            return Err(Obstacle::Size);
        }
        let grammar = language.grammar();
        let mut parser = Parser::new();
        parser.set_language(&grammar.get_ts_language()).map_err(|_| Obstacle::Failure)?;
        let started = Instant::now();
        let mut goes_on = |_: &ParseState| {
            if started.elapsed() > MAX_TIME { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut goes_on);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options)).ok_or(Obstacle::Time)?;

        let mut kinds = Vec::with_capacity(tree.root_node().descendant_count());
        let mut depth = 0;
        walk(tree.root_node(), |node, level| {
            kinds.push(node.kind_id());
            depth = depth.max(level);
        });
        if depth > MAX_DEPTH {
            return Err(Obstacle::Depth);
        }
        let damage = Damage::of(tree.root_node(), text, grammar);
        Ok(Self { root: AstGrep::doc(StrDoc { src: text.to_owned(), lang: grammar, tree }), kinds, depth, damage })
    }

    pub fn root(&self) -> Node<'_> {
        self.root.root().get_inner_node()
    }

    /// Returns the matches in the order of the text.
    pub fn search(&self, query: &Query) -> Result<Vec<Found>, Obstacle> {
        let search = || self.search_on_this_thread(query);
        let outcome = if self.depth <= SHALLOW {
            panic::catch_unwind(AssertUnwindSafe(search))
        } else {
            thread::scope(|scope| match thread::Builder::new().stack_size(DEEP_STACK).spawn_scoped(scope, search) {
                Ok(thread) => thread.join(),
                Err(_) => Ok(Err(Obstacle::Failure)),
            })
        };
        outcome.unwrap_or(Err(Obstacle::Failure))
    }

    fn search_on_this_thread(&self, query: &Query) -> Result<Vec<Found>, Obstacle> {
        let started = Instant::now();
        let mut cursor = self.root().walk();
        let mut found = Vec::new();
        for (index, kind) in self.kinds.iter().enumerate() {
            if query.kinds.get(usize::from(*kind)) != Some(&true) {
                continue;
            }
            if started.elapsed() > MAX_TIME {
                return Err(Obstacle::Time);
            }
            cursor.goto_descendant(index);
            let node = cursor.node();
            if query.rule.match_node(self.root.adopt(node)).is_none() {
                continue;
            }
            let is_in_doubt =
                self.damage.as_ref().is_some_and(|damage| damage.puts_in_doubt(node, query.depends_on_surroundings));
            found.push(Found { bytes: node.byte_range(), context: self.context_of(cursor.clone()), is_in_doubt });
        }
        Ok(found)
    }

    /// Returns the bytes of the nearest node that holds two words, such as `id: any` for `any`. It stays within the
    /// statement, so that an edit nearby does not change the result.
    fn context_of(&self, mut cursor: TreeCursor<'_>) -> Range<usize> {
        const BLOCKS: [&str; 4] = ["block", "body", "statement_list", "compound_statement"];
        let has_two_words = |node: Node<'_>| {
            let text = self.root.source().get(node.byte_range()).unwrap_or_default();
            text.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty()).nth(1).is_some()
        };
        let holds_statements = |node: Node<'_>| node == self.root() || BLOCKS.iter().any(|it| node.kind().contains(it));
        let mut node = cursor.node();
        while !has_two_words(node) && cursor.goto_parent() && !holds_statements(cursor.node()) {
            node = cursor.node();
        }
        node.byte_range()
    }
}

/// Visits each node with its depth, in the order of the text. It does not recurse.
fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>, usize)) {
    let mut cursor = root.walk();
    let mut depth = 0;
    loop {
        visit(cursor.node(), depth);
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            depth -= 1;
        }
    }
}
