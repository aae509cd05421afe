//! A layout says where the files of one format are kept, relative to the folder that they govern.

#[derive(Debug)]
pub enum Layout {
    File(&'static str),
    /// The rules are the files with these endings at any depth of a folder, except in the subfolders in `skip`.
    Tree {
        folder: &'static str,
        endings: &'static [&'static str],
        skip: &'static [&'static str],
    },
    /// Each skill is a `NAME/SKILL.md` in one of these folders.
    Skills(&'static [&'static str]),
    /// The file is reached through an import or a setting.
    Elsewhere,
}

impl Layout {
    /// Returns the files and folders in which to look for rules.
    pub fn locations(&self) -> &[&'static str] {
        match self {
            Self::File(name) | Self::Tree { folder: name, .. } => std::slice::from_ref(name),
            Self::Skills(folders) => folders,
            Self::Elsewhere => &[],
        }
    }

    /// Checks whether `path` fits this layout. The path is relative to the folder that the file would govern.
    pub fn fits(&self, path: &str) -> bool {
        let inside = |folder: &str| path.strip_prefix(folder)?.strip_prefix('/');
        match self {
            Self::File(name) => path == *name,
            Self::Tree { folder, endings, skip } => {
                let Some(name) = inside(folder) else { return false };
                let is_skipped = name.split_once('/').is_some_and(|(top, _)| skip.contains(&top));
                !is_skipped && endings.iter().any(|ending| name.ends_with(ending))
            }
            Self::Skills(folders) => {
                let mut in_skills = folders.iter().filter_map(|folder| inside(folder)?.split_once('/'));
                in_skills.any(|(_skill, name)| name == "SKILL.md")
            }
            Self::Elsewhere => false,
        }
    }
}
