//! Rules of `docs/architecture.md` that the compiler does not check.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// Each may import only from those after it.
const LAYERS: [&str; 11] = [
    "bin", "input", "jobs", "results", "store", "methods", "figure", "engine", "square", "stats",
    "text",
];

/// What every folder may use.
const COMMON: [&str; 4] = ["Cancel", "Error", "VERSION", "testing"];

/// A file, or every file below a folder, with its text but for the comments.
fn sources(path: &Path) -> Vec<(PathBuf, String)> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => {
            let text = fs::read_to_string(path).unwrap();
            let code =
                text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//"));
            vec![(path.into(), code.collect())]
        }
    }
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name)
}

/// The first word of each path that starts at the crate's root.
fn imports(text: &str) -> impl Iterator<Item = &str> {
    names_after(text, "crate::").into_iter()
}

#[test]
fn imports_run_one_way() {
    let folders = fs::read_dir(folder("")).unwrap().filter(|e| e.as_ref().unwrap().path().is_dir());
    assert_eq!(folders.count(), LAYERS.len(), "give the new folder its place");
    // The compiler keeps the binary to what the library exports.
    for (place, layer) in LAYERS.iter().enumerate().skip(1) {
        for (path, text) in sources(&folder(layer)) {
            for import in imports(&text) {
                assert!(
                    LAYERS[place..].contains(&import) || COMMON.contains(&import),
                    "{} imports `crate::{import}`",
                    path.display()
                );
            }
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name after each occurrence of `prefix`, or all the names in the braces that follow it.
fn names_after<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    let rests = text.match_indices(prefix).map(|(start, _)| &text[start + prefix.len()..]);
    let names = rests.flat_map(|rest| match rest.strip_prefix('{') {
        Some(list) => words(list.split_once('}').unwrap().0).collect::<Vec<_>>(),
        None => words(rest).take(1).collect(),
    });
    names.collect()
}

/// For each file or subfolder of a folder, the others that it imports. A name that `mod.rs` exports
/// again counts for the file that defines it.
fn imports_within(path: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let members: BTreeMap<String, PathBuf> = entries
        .map(|entry| (entry.file_stem().unwrap().display().to_string(), entry))
        .filter(|(name, _)| name != "mod" && !name.ends_with("tests"))
        .collect();
    let front = fs::read_to_string(path.join("mod.rs")).unwrap();
    let owner = |name: &str| {
        let exports =
            |member: &String| names_after(&front, &format!("use {member}::")).contains(&name);
        members.keys().find(|member| *member == name || exports(member)).cloned()
    };
    let module = path.strip_prefix(folder("")).unwrap().display().to_string();
    let absolute = format!("crate::{}::", module.replace(std::path::MAIN_SEPARATOR, "::"));
    let imports = members.iter().map(|(member, member_path)| {
        let mut imported = BTreeSet::new();
        for (file, text) in sources(member_path).into_iter().filter(|f| !f.0.ends_with("tests.rs"))
        {
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let depth = file.strip_prefix(path).unwrap().iter().filter(|part| *part != "mod.rs");
            let relative = format!(" {}", "super::".repeat(depth.count()));
            let names = [names_after(code, &absolute), names_after(code, &relative)].concat();
            imported.extend(names.into_iter().filter_map(owner).filter(|other| other != member));
        }
        (member.clone(), imported)
    });
    imports.collect()
}

#[test]
fn no_folder_has_an_import_cycle() {
    let fronts = sources(&folder("")).into_iter().filter(|file| file.0.ends_with("mod.rs"));
    for (front, _) in fronts {
        // Taking away the members that import nothing, again and again, leaves only the cycles.
        let mut left = imports_within(front.parent().unwrap());
        while let Some(leaf) = left.iter().find(|each| each.1.is_empty()).map(|each| each.0.clone())
        {
            left.remove(&leaf);
            left.values_mut().for_each(|imported| imported.retain(|other| *other != leaf));
        }
        assert!(left.is_empty(), "beside {}: {left:?}", front.display());
    }
}

/// Which flag or item a message names is for the front end to say, through a `Remedy`.
#[test]
fn the_librarys_messages_name_no_flag_and_no_item() {
    for (path, text) in LAYERS[1..].iter().flat_map(|layer| sources(&folder(layer))) {
        // A result's text is what the command line prints.
        let is_exempt = path.ends_with("tests.rs")
            || path.ends_with("text/message.rs")
            || path.starts_with(folder("results/text"));
        for line in text.lines().filter(|_| !is_exempt) {
            let is_flag = |rest: &str| rest.starts_with(|c: char| c.is_ascii_lowercase());
            let is_item = |quoted: &str| quoted.starts_with(|c: char| c.is_ascii_uppercase());
            assert!(
                !line.split(" --").skip(1).any(is_flag) && !line.split('`').skip(1).any(is_item),
                "{}: {line}",
                path.display()
            );
        }
    }
}
