//! What people type for a command, a flag or a class that has another name here.

use std::path::Path;

use clap::error::{ContextKind, ContextValue};

/// The words that people try, and the way to write them.
type Spellings = &'static [(&'static str, &'static str)];

const COMMANDS: Spellings = &[
    ("merge combine pool", "magicount report A B --into DIR"),
    ("run start", "magicount estimate"),
    ("continue restart", "magicount resume DIR"),
    ("plot", "magicount report DIR --plot FILE.svg"),
    ("check", "magicount verify FILE"),
];

const CLASSES: Spellings = &[
    ("panmagic pan-magic diabolic nasik", "pandiagonal"),
    ("associated symmetric symmetrical regular", "associative"),
    ("semimagic semi_magic", "semi-magic"),
    ("ultra-magic", "ultramagic"),
];

fn spelling(all: Spellings, word: &str) -> Option<String> {
    let is_tried = |words: &str| words.split(' ').any(|tried| tried.eq_ignore_ascii_case(word));
    all.iter().find(|(words, _)| is_tried(words)).map(|(_, right)| right.to_string())
}

fn hint(error: &clap::Error) -> Option<String> {
    let context = |kind| error.get(kind).map(ContextValue::to_string);
    let flag = context(ContextKind::InvalidArg).unwrap_or_default();
    let word = context(ContextKind::InvalidSubcommand).or(context(ContextKind::InvalidValue));
    let word = word.unwrap_or_default();
    let command = std::env::args_os().nth(1)?.into_string().ok()?;
    let has_extension = Path::new(&word).extension().is_some_and(|end| {
        ["txt", "csv", "tsv", "json"].map(Into::into).contains(&end.to_ascii_lowercase())
    });
    match flag.split(' ').next()? {
        "--run" if ["resume", "status", "report", "replay"].contains(&&*command) => {
            Some(format!("magicount {command} DIR"))
        }
        "--seed" | "--seeds" if has_extension || Path::new(&word).is_file() => {
            Some("--seed-file FILE".into())
        }
        "--seed" if magicount::parse::seeds(&word).is_ok() => Some("--seeds LIST".into()),
        "" => spelling(COMMANDS, &word),
        "--class" | "--require" => spelling(CLASSES, &word),
        _ => None,
    }
}

/// Replaces clap's guess, which goes by the letters alone, where we know what was meant.
pub(super) fn with_hint(mut error: clap::Error) -> clap::Error {
    if let Some(hint) = hint(&error) {
        for guess in [
            ContextKind::SuggestedSubcommand,
            ContextKind::SuggestedArg,
            ContextKind::SuggestedValue,
        ] {
            error.remove(guess);
        }
        error.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![format!("write `{hint}`").into()]),
        );
    }
    error
}
