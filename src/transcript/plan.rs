//! The plan or to-do list that the agent follows, as its tools record it.

use regex::regex;
use serde_json::Value;

use super::event::Output;
use crate::action::Call;

/// One line of a to-do list.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub id: Option<String>,
    pub text: String,
    pub detail: String,
    pub status: String,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub items: Vec<Item>,
    /// A plan that is one text, with the id of the result that follows its call.
    pub prose: Option<(String, String)>,
    /// The turn at which the list last changed.
    pub updated_turn: usize,
}

/// The first of the fields `names`, which spaces separate, that is text or a number.
fn field(object: &Value, names: &str) -> Option<String> {
    names.split(' ').find_map(|name| match object.get(name)? {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    })
}

impl Item {
    fn of(object: &Value) -> Option<Self> {
        let is_done = ["done", "completed"].iter().any(|name| object[name] == true);
        Some(Self {
            id: field(object, "id"),
            text: field(object, "content step subject title text").or_else(|| object.as_str().map(str::to_owned))?,
            detail: field(object, "description").unwrap_or_default(),
            status: field(object, "status").unwrap_or_else(|| if is_done { "done" } else { "pending" }.to_owned()),
        })
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.status.as_str(), "done" | "completed" | "cancelled" | "canceled" | "skipped")
    }
}

impl Plan {
    pub(super) fn note(&mut self, id: &str, turn: usize, call: &Call, output: &Output) {
        if output.is_error || !regex!("(?i-u)todo|plan|task_?(?:create|update)").is_match(&call.name) {
            return;
        }
        let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let recorded: Value = serde_json::from_str(&output.todos).unwrap_or_default();
        let lists = [&recorded, &arguments["todos"], &arguments["plan"], &arguments["tasks"], &arguments["items"]];
        let before = self.items.clone();
        if let Some(list) = lists.into_iter().find_map(Value::as_array) {
            self.items = list.iter().filter_map(Item::of).collect();
        } else if let Some(text) = field(&arguments, "plan") {
            self.prose = Some((id.to_owned(), text));
        } else if let Some(wanted) = field(&arguments, "taskId task_id id") {
            for item in self.items.iter_mut().filter(|item| item.id.as_ref() == Some(&wanted)) {
                item.status = field(&arguments, "status").unwrap_or_else(|| item.status.clone());
                item.text = field(&arguments, "subject title").unwrap_or_else(|| item.text.clone());
            }
            self.items.retain(|item| item.status != "deleted");
        } else if let Some((item, number)) = Item::of(&arguments).zip(regex!("#([0-9]+)").captures(&output.text)) {
            self.items.push(Item { id: Some(number[1].to_owned()), ..item });
        }
        if self.items != before {
            self.updated_turn = turn;
        }
    }
}
