//! Rancher's settings form offers every setting, and only values that the module takes.

use std::collections::BTreeSet;

use anyhow::Result;
use kubectl_guard::Policy;
use kubectl_guard::files::read_mapping;
use serde_json::{Value, json};

use crate::support::{MODULE, in_repository, items};

/// The form as it is submitted untouched, with one entry added to each list of entries.
fn defaults(questions: &Value) -> Value {
    let mut answers = json!({});
    for question in items(questions) {
        *answer_to(question, &mut answers) = match question.get("sequence_questions") {
            Some(entry) => json!([defaults(entry)]),
            None => question["default"].clone(),
        };
    }
    answers
}

fn answer_to<'a>(question: &Value, answers: &'a mut Value) -> &'a mut Value {
    let path = question["variable"].as_str().unwrap().split('.');
    path.fold(answers, |parent, key| &mut parent[key])
}

fn questions() -> Result<Value> {
    Ok(read_mapping(&in_repository("questions-ui.yml"))?["questions"].take())
}

#[test]
fn the_forms_defaults_and_options_are_valid_settings() -> Result<()> {
    let questions = questions()?;
    for question in items(&questions) {
        for choice in items(&question["options"]).iter().chain([&question["default"]]) {
            let mut settings = defaults(&questions);
            *answer_to(question, &mut settings) = choice.clone();
            MODULE.require_valid(&settings)?;
        }
    }
    Ok(())
}

#[test]
fn the_form_and_the_charts_schema_know_the_modules_settings() -> Result<()> {
    let objection = MODULE.validate_settings(&json!({"unheardOf": 1}))?.message.unwrap();
    let (_, offered) = objection.split_once("one of").expect(&objection);
    let words = offered.split(|c: char| !c.is_alphabetic());
    let known: BTreeSet<_> = words.filter(|word| !word.is_empty()).collect();

    let schema = read_mapping(&in_repository("chart/values.schema.json"))?;
    for settings in [&defaults(&questions()?), &schema["properties"]["settings"]["properties"]] {
        let keys = settings.as_object().unwrap().keys();
        assert_eq!(keys.map(String::as_str).collect::<BTreeSet<_>>(), known);
    }
    Ok(())
}
