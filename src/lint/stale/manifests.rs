//! Reads the versions of dependencies and runtimes that a project's manifests require.

use std::collections::HashMap;

use serde_json::Value;

use super::ranges::{self, Range};
use crate::base::parse;
use crate::lint::subject::Subject;
use crate::repo::RepoPath;

/// Manifests in these folders belong to third-party code or test data.
const FOREIGN: [&str; 5] = ["vendor", "third_party", "fixtures", "__fixtures__", "testdata"];

/// A requirement is what one manifest says about one package.
#[derive(Clone)]
pub struct Requirement<'a> {
    pub manifest: &'a RepoPath,
    pub written: String,
    pub ranges: Vec<Range>,
}

/// This maps each lower-case package name and folder to the requirements of the manifests in and below that folder.
/// Equal ranges are kept once.
pub struct Manifests<'a>(HashMap<String, HashMap<RepoPath, Vec<Requirement<'a>>>>);

/// This lists packages, each with its requirement as written.
type Listed = Vec<(String, String)>;

impl<'a> Manifests<'a> {
    pub fn read(subject: &'a Subject<'_>) -> Self {
        let mut files: Vec<_> = subject.files().iter().filter_map(|file| Some((file, reader(file.name())?))).collect();
        files.retain(|(file, _)| !file.as_str().split('/').any(|name| FOREIGN.contains(&name)));
        // A finding quotes the manifest that is nearest the rule.
        files.sort_by_key(|(file, _)| file.depth());

        let mut manifests = Self(HashMap::new());
        for (file, read) in files {
            for (package, written) in read(&subject.text_of(file.as_str()).unwrap_or_default()) {
                manifests.add(package.to_lowercase(), written, file);
            }
        }
        manifests
    }

    fn add(&mut self, package: String, written: String, manifest: &'a RepoPath) {
        let requirement = Requirement { manifest, ranges: ranges::allowed(&package, &written), written };
        let folders = self.0.entry(package).or_default();
        for folder in manifest.parent().chain() {
            let known = folders.entry(folder).or_default();
            if !known.iter().any(|other| other.ranges == requirement.ranges) {
                known.push(requirement.clone());
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the requirements from the manifests in and below `folder`. If there are none, it uses the nearest parent
    /// folder that has any.
    pub fn requirements(&self, package: &str, folder: &RepoPath) -> Option<&[Requirement<'a>]> {
        let folders = self.0.get(package)?;
        folder.chain().filter_map(|above| folders.get(&above)).last().map(Vec::as_slice)
    }
}

fn reader(name: &str) -> Option<fn(&str) -> Listed> {
    Some(match name {
        "package.json" => package_json,
        "Cargo.toml" => cargo,
        "pyproject.toml" => pyproject,
        "requirements.txt" => |text| text.lines().filter_map(python_requirement).collect(),
        "go.mod" => go_mod,
        ".nvmrc" | ".node-version" => |text| pinned("node", text),
        ".python-version" => |text| pinned("python", text),
        ".ruby-version" => |text| pinned("ruby", text),
        ".tool-versions" => tool_versions,
        _ => return None,
    })
}

/// Reads a table that maps names to requirements, or to tables with a `version`.
fn table(table: &Value) -> Listed {
    let entries = table.as_object().into_iter().flatten();
    let written = |value: &Value| Some(value.as_str().or(value["version"].as_str())?.to_owned());
    entries.filter_map(|(name, value)| Some((name.clone(), written(value)?))).collect()
}

fn package_json(text: &str) -> Listed {
    let package = parse::jsonc(text).unwrap_or_default();
    let keys = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "engines", "volta"];
    let mut listed: Listed = keys.iter().flat_map(|key| table(&package[key])).collect();
    if let Some((name, version)) = package["packageManager"].as_str().and_then(|manager| manager.split_once('@')) {
        listed.push((name.to_owned(), version.split('+').next().unwrap_or(version).to_owned()));
    }
    listed
}

fn cargo(text: &str) -> Listed {
    let manifest: Value = toml_edit::de::from_str(text).unwrap_or_default();
    let keys = ["/dependencies", "/dev-dependencies", "/build-dependencies", "/workspace/dependencies"];
    keys.iter().filter_map(|key| manifest.pointer(key)).flat_map(table).collect()
}

fn pyproject(text: &str) -> Listed {
    let manifest: Value = toml_edit::de::from_str(text).unwrap_or_default();
    let project = &manifest["project"];
    let groups = [&project["optional-dependencies"], &manifest["dependency-groups"]];
    let lists = groups.into_iter().filter_map(Value::as_object).flat_map(|group| group.values());
    let lines = std::iter::once(&project["dependencies"]).chain(lists).flat_map(parse::strings);

    let mut listed: Listed = lines.filter_map(|line| python_requirement(&line)).collect();
    listed.extend(table(&manifest["tool"]["poetry"]["dependencies"]));
    listed.extend(project["requires-python"].as_str().map(|written| ("python".to_owned(), written.to_owned())));
    listed
}

/// Parses a line such as `django[argon2]>=5.0,<6; python_version > "3.9"`.
fn python_requirement(line: &str) -> Option<(String, String)> {
    let line = line.split([';', '#']).next()?.trim();
    let end = line.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).unwrap_or(line.len());
    let (name, rest) = line.split_at(end);
    let requirement = rest.rsplit(']').next()?.trim_matches([' ', '(', ')', '\\']);
    if name.is_empty() { None } else { Some((name.to_owned(), requirement.to_owned())) }
}

/// Reads the `go` line of a `go.mod`, which gives the oldest version that builds the module.
fn go_mod(text: &str) -> Listed {
    let version = text.lines().find_map(|line| line.strip_prefix("go "));
    Vec::from_iter(version.map(|version| ("go".to_owned(), format!(">={}", version.trim()))))
}

fn pinned(runtime: &str, text: &str) -> Listed {
    let versions = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    versions.map(|version| (runtime.to_owned(), version.to_owned())).collect()
}

fn tool_versions(text: &str) -> Listed {
    let pairs = text.lines().filter_map(|line| line.split_once(' '));
    let runtime = |name: &str| name.replace("nodejs", "node").replace("golang", "go");
    pairs.map(|(name, versions)| (runtime(name), versions.split_whitespace().collect::<Vec<_>>().join("||"))).collect()
}
