//! Seed files that are JSON objects, or lists of them. A bare list of numbers reads as any list
//! does.

use serde_json::Value;

use super::{NumberedLine, SeedColumn, Seeds, at, is_title};
use crate::text::words::quoted;
use crate::text::{Message, Remedy, message};

/// One document or many, one after another, with the line where the first starts.
pub(super) struct Documents(usize, Vec<Value>);

/// The documents that the text consists of, below any titles.
pub(super) fn find(text: &str, rows: &[NumberedLine]) -> Result<Option<Documents>, Message> {
    let Some(start) = text.find(['{', '[']) else { return Ok(None) };
    let mut inside = text[start..].chars().filter(|c| !c.is_whitespace() && *c != '[');
    let (before, line) = (&text[..start], text[..start].matches('\n').count() + 1);
    let opens_line = before.is_empty() || before.ends_with('\n');
    let is_object = inside.next() == Some('{') && inside.next() == Some('"');
    if !is_object
        || !opens_line
        || !rows.iter().take_while(|row| row.0 < line).all(|row| is_title(row.1))
    {
        return Ok(None);
    }
    match serde_json::Deserializer::from_str(&text[start..]).into_iter().collect() {
        Ok(values) => Ok(Some(Documents(line, values))),
        // Braces round quoted seeds are a set, and no object.
        Err(_) if !text[start..].contains(':') => Ok(None),
        Err(error) => Err(crate::text::file::broken_json(&error, line).into()),
    }
}

impl Seeds {
    pub(super) fn add_json(
        &mut self,
        Documents(line, values): &Documents,
        column: Option<&SeedColumn>,
    ) -> Result<(), Message> {
        let keys = match column {
            Some(SeedColumn::Name(name)) => vec![name.as_str()],
            _ => vec!["seed", "seeds"],
        };
        values
            .iter()
            .try_for_each(|value| self.add_value(value, &keys, false))
            .map_err(at(*line))?;
        if self.seeds.is_empty() {
            return Err(at(*line)(message!(
                "the JSON has no key ",
                quoted(keys[0]),
                ": name its key with ",
                Remedy::SeedColumn
            )));
        }
        Ok(())
    }

    /// Adds the seeds under the wanted keys. Any other number has a key that says it is no seed.
    fn add_value(&mut self, value: &Value, keys: &[&str], is_wanted: bool) -> Result<(), String> {
        match value {
            Value::Array(items) => {
                items.iter().try_for_each(|item| self.add_value(item, keys, is_wanted))
            }
            Value::Object(entries) => {
                let is_key = |key: &String| {
                    keys.iter().any(|wanted| key.trim().eq_ignore_ascii_case(wanted))
                };
                let has_key = entries.keys().any(is_key);
                let sampler = entries.get("sampler").filter(|_| entries.contains_key("seed"));
                self.samplers.extend(sampler.and_then(Value::as_str).map(String::from));
                // pandas saves a column as an object of rows' numbers.
                let is_column = is_wanted && entries.keys().all(|key| key.parse::<u64>().is_ok());
                let mut chosen = entries.iter().filter(|entry| !has_key || is_key(entry.0));
                chosen.try_for_each(|(_, value)| self.add_value(value, keys, has_key || is_column))
            }
            Value::String(text) if is_wanted => self.add_list(text),
            other if is_wanted => self.add(&other.to_string()),
            _ => Ok(()),
        }
    }
}
