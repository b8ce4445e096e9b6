//! A scenario's TOML as something to read and edit by dotted key, keeping comments and layout.
//!
//! An entry of a list is addressed by its position or by its `name`.

use super::builtin;
use numalab_base::{Problem, Result, limits};
use serde_json::{Map, Value};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table};

#[derive(Debug, Clone)]
pub struct Document(DocumentMut);

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > limits::TEXT_BYTES {
            return Err(Problem::new("the scenario is larger than the limit of 1 MiB"));
        }
        text.parse().map(Self).map_err(|error: toml_edit::TomlError| {
            let problem = Problem::new(format!(
                "this is not valid TOML: {}",
                error.message().trim().replace('\n', "; ")
            ));
            at_offset(problem, text, error.span().map_or(0, |span| span.start))
        })
    }

    pub fn from_json(value: &Value) -> Self {
        Self(table_item(value).into_table().unwrap_or_default().into())
    }

    pub fn to_json(&self) -> Value {
        to_json(self.0.as_item())
    }

    pub fn text(&self) -> String {
        self.0.to_string()
    }

    pub fn machine_id(&self) -> Option<&str> {
        self.0.get("machine").and_then(Item::as_str)
    }

    /// Replaces the name of a built-in machine by its contents.
    fn write_out_machine(&mut self) -> Result<()> {
        match self.machine_id() {
            Some(id) => {
                let mut machine = builtin::machine(id).map_err(|problem| problem.under("machine"))?;
                machine["name"] = format!("{}, edited", machine["name"].as_str().unwrap_or(id)).into();
                self.set("machine", &machine)
            }
            None => Ok(()),
        }
    }

    /// A speed that a user changes is no longer the measured one.
    fn forget_origin(&mut self, path: &[&str]) {
        let names = path.iter().filter(|name| name.parse::<usize>().is_err());
        let key = Vec::from_iter(names.map(|name| name.trim_start_matches("return_"))).join(".");
        let machine = self.0.as_table_mut().get_mut("machine").and_then(Item::as_table_like_mut);
        if let Some(origins) = machine.and_then(|machine| machine.get_mut("origins")?.as_table_like_mut()) {
            origins.remove(&key);
        }
    }

    /// Tables on the way are created. A position one past a list's end appends, and null removes.
    pub fn set(&mut self, key: &str, value: &Value) -> Result<()> {
        let path: Vec<&str> = key.split('.').collect();
        if path.len() > limits::KEY_DEPTH || path.contains(&"") {
            return Err(Problem::new(format!("`{key}` is not a key of a scenario")));
        }
        if path[0] == "machine" && path.len() > 1 {
            self.write_out_machine()?;
            self.forget_origin(&path[1..]);
        }
        set(self.0.as_item_mut(), &path, value)
            .map_err(|problem| Problem { key: Some(key.into()), ..problem })
    }
}

/// Gives a problem its place in words, and the line of its key or of the nearest enclosing key that the text has.
pub fn locate(problem: Problem, text: &str) -> Problem {
    let (Some(key), None, Ok(document)) = (&problem.key, problem.line, toml_edit::Document::parse(text))
    else {
        return problem;
    };
    let place = Some(place_in_words(key, document.as_item()));
    let in_event = key.starts_with("events.") || key.contains(".events.");
    let hint = problem
        .hint
        .clone()
        .or(in_event.then(|| "Change this event in the scenario's text, or remove it.".into()));
    let (mut item, mut offset) = (document.as_item(), None);
    for segment in key.split('.') {
        let found = match item.as_table_like() {
            Some(table) => table.get_key_value(segment).map(|(key, item)| (item, key.span())),
            None => position(item, segment).and_then(|index| item.get(index)).map(|item| (item, item.span())),
        };
        let Some((inner, span)) = found else { break };
        (item, offset) = (inner, span.map(|span| span.start).or(offset));
    }
    let problem = Problem { place, hint, ..problem };
    match offset {
        Some(offset) => at_offset(problem, text, offset),
        None => problem,
    }
}

/// An entry of a list goes by its name or its id, or else by its position from 1.
fn place_in_words(key: &str, root: &Item) -> String {
    let (mut item, mut parts) = (Some(root), Vec::<String>::new());
    for segment in key.split('.') {
        match (segment.parse::<usize>(), parts.last_mut()) {
            (Ok(index), Some(list)) => {
                item = item.and_then(|list| list.get(index));
                let field = |key: &str| item.and_then(|entry| entry.get(key));
                let name = field("name").and_then(Item::as_str).map(|name| format!("“{name}”"));
                let id = field("id").and_then(Item::as_integer).map(|id| id.to_string());
                let entry = name.or(id).unwrap_or_else(|| index.saturating_add(1).to_string());
                *list = format!("{} {entry}", list.strip_suffix('s').unwrap_or(list));
            }
            _ => {
                item = item.and_then(|table| table.get(segment));
                parts.push(if segment == "set" { "own settings".into() } else { segment.replace('_', " ") });
            }
        }
    }
    parts.join(", ")
}

/// The value of `--set KEY=VALUE`: TOML if it parses as that, or else plain text.
pub fn parse_value(typed: &str) -> Value {
    // JSON has no `nan` or `inf`, and their null would remove the key; as text they are refused.
    let parsed = typed.trim().parse().ok().map(|value| to_json(&Item::Value(value)));
    parsed.filter(|value| !value.is_null()).unwrap_or_else(|| typed.trim().into())
}

fn at_offset(problem: Problem, text: &str, offset: usize) -> Problem {
    let before = text.get(..offset).unwrap_or(text);
    let column = before.rsplit('\n').next().unwrap_or("").chars().count();
    Problem {
        line: Some(before.matches('\n').count() as u32 + 1),
        column: Some(column as u32 + 1),
        ..problem
    }
}

fn entries(list: &Item) -> impl Iterator<Item = &Item> {
    (0usize..).map_while(|index| list.get(index))
}

fn position(list: &Item, segment: &str) -> Option<usize> {
    let named = |entry: &Item| entry.get("name").and_then(Item::as_str) == Some(segment);
    segment.parse().ok().or_else(|| entries(list).position(named))
}

fn set(item: &mut Item, path: &[&str], value: &Value) -> Result<()> {
    let (segment, rest) = (path[0], &path[1..]);
    let inline = item.is_value();
    if let Some(table) = item.as_table_like_mut() {
        match (table.get_mut(segment), rest) {
            (Some(inner), [_, ..]) => return set(inner, rest, value),
            (_, _) if value.is_null() => drop(table.remove(segment)),
            (Some(Item::Value(old)), []) if !value.is_object() => {
                let decor = old.decor().clone();
                *old = inline_value(value);
                *old.decor_mut() = decor;
            }
            _ => {
                let nest = |inner: Value, key: &&str| match *key {
                    "0" => Value::Array(vec![inner]),
                    key => Value::Object(Map::from_iter([(key.to_owned(), inner)])),
                };
                let nested = rest.iter().rev().fold(value.clone(), nest);
                let small = inline || matches!(segment, "parameters" | "set");
                table.remove(segment);
                table.insert(
                    segment,
                    if small { Item::Value(inline_value(&nested)) } else { table_item(&nested) },
                );
            }
        }
        return Ok(());
    }
    if !item.is_array() && !item.is_array_of_tables() {
        return Err(Problem::new(format!("what holds `{segment}` is a single value, not a table")));
    }
    let length = entries(item).count();
    let index = position(item, segment)
        .filter(|&index| index < length + usize::from(rest.is_empty() && !value.is_null()));
    let Some(index) = index else {
        let names = entries(item).filter_map(|entry| entry.get("name")?.as_str());
        return Err(
            Problem::new(format!("the list of {length} has no entry `{segment}`")).suggest(segment, names)
        );
    };
    if rest.is_empty() { set_entry(item, index, value) } else { set(&mut item[index], rest, value) }
}

fn set_entry(list: &mut Item, index: usize, value: &Value) -> Result<()> {
    match list {
        Item::ArrayOfTables(tables) if value.is_null() => drop(tables.remove(index)),
        Item::ArrayOfTables(tables) => {
            let table = table_item(value).into_table().map_err(|_| Problem::new("expected a table"))?;
            match tables.get_mut(index) {
                Some(old) => *old = table,
                None => tables.push(table),
            }
        }
        Item::Value(toml_edit::Value::Array(values)) => {
            if value.is_null() {
                values.remove(index);
            } else if index < values.len() {
                values.replace(index, inline_value(value));
            } else {
                values.push(inline_value(value));
                break_lines(values);
            }
        }
        _ => {}
    }
    Ok(())
}

/// Tables get headers; so do lists of tables that hold lists or are variants.
fn table_item(value: &Value) -> Item {
    let table = |fields: &Map<String, Value>| {
        let present = fields.iter().filter(|(_, value)| !value.is_null());
        present.map(|(key, value)| (key, table_item(value))).collect::<Table>()
    };
    let roomy = |entry: &Value| entry.as_object().is_some_and(|fields| fields.contains_key("name"));
    match value {
        Value::Object(fields) => Item::Table(table(fields)),
        Value::Array(entries) if !entries.is_empty() && entries.iter().all(roomy) => {
            Item::ArrayOfTables(entries.iter().filter_map(Value::as_object).map(table).collect())
        }
        other => Item::Value(inline_value(other)),
    }
}

fn inline_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or(f64::NAN).into(), Into::into)
        }
        Value::String(text) => text.into(),
        Value::Array(entries) => {
            let mut array: Array = entries.iter().map(inline_value).collect();
            break_lines(&mut array);
            array.into()
        }
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, value)| !value.is_null());
            present.map(|(key, value)| (key, inline_value(value))).collect::<InlineTable>().into()
        }
    }
}

/// Gives each table or row of a list its own line.
fn break_lines(array: &mut Array) {
    if array.iter().any(|entry| entry.is_inline_table() || entry.is_array()) {
        let on_own_line = |entry: &toml_edit::Value| {
            entry
                .decor()
                .prefix()
                .and_then(|prefix| prefix.as_str())
                .is_some_and(|prefix| prefix.contains('\n'))
        };
        array
            .iter_mut()
            .filter(|entry| !on_own_line(entry))
            .for_each(|entry| entry.decor_mut().set_prefix("\n  "));
        array.set_trailing_comma(true);
        if !array.trailing().as_str().is_some_and(|trailing| trailing.contains('\n')) {
            array.set_trailing("\n");
        }
    }
}

fn to_json(item: &Item) -> Value {
    use toml_edit::Value as Toml;
    if let Some(table) = item.as_table_like() {
        return Value::Object(table.iter().map(|(key, item)| (key.to_owned(), to_json(item))).collect());
    }
    match item.as_value() {
        Some(Toml::String(text)) => text.value().as_str().into(),
        Some(Toml::Integer(number)) => (*number.value()).into(),
        Some(Toml::Float(number)) => (*number.value()).into(),
        Some(Toml::Boolean(value)) => (*value.value()).into(),
        Some(Toml::Datetime(date)) => date.value().to_string().into(),
        _ => Value::Array(entries(item).map(to_json).collect()),
    }
}
