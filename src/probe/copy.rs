//! Copies a project's rules into a rig, with sentinels in them. No hook and no server is copied.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::course::sentinel;
use super::rig::Rig;
use crate::base::{Result, User, files, text, user};
use crate::hosts::Place;
use crate::hosts::script::Stage;
use crate::rules::sections::Outline;
use crate::rules::{Layer, Rule};
use crate::stack::{Stack, settings};

pub struct Copy {
    /// From each real rule file to its copy and its sentinels.
    pub files: HashMap<PathBuf, (PathBuf, Vec<String>)>,
}

pub fn copy(stack: &Stack, real: &User, rig: &Rig) -> Result<Copy> {
    let mapping = Mapping::new(stack, real, rig);
    let mut copy = Copy { files: HashMap::new() };
    let rules = || stack.rules.iter().filter(|rule| !rule.origin.format.is_skill());
    for rule in rules() {
        if !copy.files.contains_key(&rule.origin.file) {
            let (to, (bytes, sentinels)) = (mapping.place(&rule.origin.file), marked(rule));
            rig.write(&to, bytes)?;
            copy.files.insert(rule.origin.file.clone(), (to, sentinels));
        }
    }
    // A rule that was found through a link is found through one in the copy.
    for rule in rules() {
        let written = match &rule.origin.path {
            Some(path) => path.under(&stack.project.root),
            None if rule.origin.layer == Layer::Operator => real.expand(&rule.origin.source, &stack.project.root),
            None => continue,
        };
        let to = mapping.place(&written);
        match files::read(&written, 256).ok().filter(|_| files::resolve(&written) != rule.origin.file) {
            _ if to.symlink_metadata().is_ok() => {}
            Some(pointer) => rig.write(&to, pointer)?,
            None => files::link(&copy.files[&rule.origin.file].0, &to)?,
        }
    }
    // What the host loads beside the rules takes its room, and can hide one.
    for loaded in rig.host.native(Place::new(&stack.project, real)).at_start() {
        let to = mapping.place(&loaded.file);
        if !to.exists() {
            rig.write(to, files::read(&loaded.file, files::MAX_FILE).unwrap_or_default())?;
        }
    }
    files::create_private_folder(&stack.project.start.under(&rig.root))
        .map_err(|cause| crate::base::Error::io("create the folder", &rig.root, &cause))?;
    copy_settings(stack, rig, &mapping, &copy).map(|()| copy)
}

/// From real folders to scratch ones, the most particular first.
struct Mapping {
    folders: Vec<(PathBuf, PathBuf)>,
    elsewhere: PathBuf,
}

impl Mapping {
    fn new(stack: &Stack, real: &User, rig: &Rig) -> Self {
        let scratch = rig.user();
        let libraries = stack
            .libraries
            .iter()
            .enumerate()
            .filter_map(|(at, library)| Some((library.folder.clone()?, rig.top.join(format!("library-{at}")))));
        let users = [real.config().zip(scratch.config()), rig.host.home(real).zip(rig.host.home(&scratch))]
            .into_iter()
            .flatten();
        let mut folders: Vec<_> =
            libraries.chain(users).chain([(stack.project.root.clone(), rig.root.clone())]).collect();
        // Some hosts also read the folders above the repository.
        let above = stack.project.root.ancestors().skip(1).flat_map(|folder| {
            ["CLAUDE.md", "AGENTS.md", "QWEN.md"].map(|name| (folder.join(name), rig.root.with_file_name(name)))
        });
        folders.extend(above.chain(real.home().zip(scratch.home())));
        let resolved: Vec<_> = folders
            .iter()
            .flat_map(|(from, to)| [(from.clone(), to.clone()), (files::resolve(from), to.clone())])
            .collect();
        Self { folders: resolved, elsewhere: rig.top.join("elsewhere") }
    }

    fn place(&self, file: &Path) -> PathBuf {
        let known = self.folders.iter().find_map(|(from, to)| {
            Some(file.strip_prefix(from).ok()?.iter().fold(to.clone(), |to, part| to.join(part)))
        });
        known.unwrap_or_else(|| {
            self.elsewhere.join(
                file.components().filter(|part| matches!(part, std::path::Component::Normal(_))).collect::<PathBuf>(),
            )
        })
    }
}

/// Our settings go in the scratch user's file, where nothing has to be allowed or fetched.
fn copy_settings(stack: &Stack, rig: &Rig, mapping: &Mapping, copy: &Copy) -> Result<()> {
    let folders = stack.libraries.iter().filter_map(|library| Some(mapping.place(library.folder.as_ref()?)));
    let libraries: Vec<Value> =
        folders.filter(|folder| folder.is_dir()).map(|folder| json!({ "source": folder })).collect();
    let is_included = |rule: &&Rule| {
        rule.importers.is_empty()
            && !stack.settings.include.is_empty()
            && (rule.origin.path.is_some() || !rule.origin.format.has_ids)
    };
    let included = stack.rules.iter().filter(is_included).filter(|rule| !rule.origin.format.is_skill());
    let include: BTreeSet<PathBuf> = included
        .map(|rule| {
            rule.origin
                .path
                .as_ref()
                .map_or_else(|| copy.files[&rule.origin.file].0.clone(), |path| path.under(&rig.root))
        })
        .collect();
    let ignore: Vec<&str> = stack.settings.ignore.iter().map(|glob| glob.written.as_str()).collect();
    let mut config = json!({ "budget": stack.settings.budget, "ignore": ignore, "include": include, "only": stack.settings.only, "library": libraries });
    if stack.rules.iter().any(|rule| rule.origin.layer == Layer::Project) {
        config["project"] = json!(stack.settings.project);
    }
    Stage { home: &rig.home, root: &rig.root, real: None }
        .write(&user::needed(settings::user_file(&rig.user()))?, &config)
}

/// A rule's file with a sentinel at its start and at the end of each section, saved as it was.
///
/// A sentinel is made from its section's words, so two sections that were twins still are.
fn marked(rule: &Rule) -> (Vec<u8>, Vec<String>) {
    let raw = files::read(&rule.origin.file, files::MAX_FILE).unwrap_or_default();
    let Some(whole) = text::decode(raw.clone()).ok().filter(|_| rule.says_something()) else {
        return (raw, Vec::new());
    };
    let outline = Outline::new(&rule.text);
    let has_bodies = (0..outline.sections.len()).any(|at| outline.has_body(at));
    let (mut body, mut sentinels) = (String::new(), Vec::new());
    for (at, section) in outline.sections.iter().enumerate() {
        let blocks = &outline.blocks[section.blocks.clone()];
        let heading = if blocks[0].is_heading { blocks[0].text } else { "" };
        let rest = &outline.section_text(at)[heading.len()..];
        if has_bodies && blocks.iter().all(|block| block.is_heading || block.says_nothing()) {
            body += outline.section_text(at);
            continue;
        }
        let is_first = sentinels.is_empty();
        let mut mark = |end: &str| {
            sentinels.push(sentinel(&format!("{end} {}", outline.digest(at))));
            format!("{}\n\n", sentinels[sentinels.len() - 1])
        };
        let opening = if is_first { mark("start") } else { String::new() };
        let heading = if heading.is_empty() { String::new() } else { format!("{}\n\n", heading.trim_end()) };
        body += &format!("{heading}{opening}{}\n\n{}", rest.trim_end(), mark("end"));
    }
    let start = whole.rfind(&rule.text).unwrap_or(0);
    let text = format!("{}{}\n", &whole[..start], body.trim_end());
    let text = if raw.contains(&b'\r') { text.replace('\n', "\r\n") } else { text };
    let bytes = match raw[..] {
        [0xff, 0xfe, ..] => "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => format!("\u{feff}{text}").into_bytes(),
        _ => text.into_bytes(),
    };
    (bytes, sentinels)
}
