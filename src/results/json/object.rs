//! A JSON object that is built key by key.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Default, Serialize)]
pub(super) struct Object(Map<String, Value>);

impl Object {
    /// The keys that say which release wrote it.
    pub fn headed() -> Self {
        Self::default().key("format", 1).key("version", crate::VERSION)
    }

    /// Adds a key, or gives one another value. An unknown value is `null`.
    pub fn key(mut self, key: &str, value: impl Serialize) -> Self {
        self.0.insert(key.into(), serde_json::json!(value));
        self
    }

    /// Adds a key only if it has a value.
    pub fn optional(self, key: &str, value: Option<impl Serialize>) -> Self {
        value.into_iter().fold(self, |object, value| object.key(key, value))
    }

    /// Adds the directory that a job was saved in.
    pub fn run(self, directory: Option<&PathBuf>) -> Self {
        self.key("run", directory.map(|path| path.to_string_lossy()))
    }

    pub fn list(mut self, key: &str, items: impl IntoIterator<Item = Self>) -> Self {
        self.0.insert(key.into(), items.into_iter().map(|item| Value::Object(item.0)).collect());
        self
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }
}
