use std::collections::BTreeMap;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::json::decode;
use crate::model::selector::{LabelIndex, Labels, Selector};

const KEY: &str = "(example\\.com/)?[abc]";
const VALUE: &str = "[xyz]?";

type Expression = (String, &'static str, Vec<String>);
type LabelMap = BTreeMap<String, String>;

fn expressions() -> impl Strategy<Value = Vec<Expression>> {
    let with_values = (KEY, prop_oneof![Just("In"), Just("NotIn")], vec(VALUE, 1..3));
    let without = (KEY, prop_oneof![Just("Exists"), Just("DoesNotExist")], Just(Vec::new()));
    vec(prop_oneof![with_values, without], 0..3)
}

fn label_map() -> impl Strategy<Value = LabelMap> {
    btree_map(KEY, VALUE, 0..5)
}

fn selector(equal: &LabelMap, expressions: &[Expression]) -> Selector {
    let written = |(key, operator, values): &Expression| json!({"key": key, "operator": operator, "values": values});
    serde_json::from_value(
        json!({"matchLabels": equal, "matchExpressions": expressions.iter().map(written).collect::<Value>()}),
    )
    .unwrap()
}

fn labels(map: &LabelMap) -> Labels<'static> {
    decode::<Labels>("", &json!(map).to_string()).unwrap().to_static()
}

proptest! {
    #![proptest_config(super::config())]

    #[test]
    fn matching_follows_the_api_reference(equal in btree_map(KEY, VALUE, 0..2), expressions in expressions(), map in label_map()) {
        let holds = |(key, operator, values): &Expression| match (*operator, map.get(key)) {
            ("In", Some(value)) => values.contains(value),
            ("NotIn", Some(value)) => !values.contains(value),
            ("Exists", Some(_)) | ("NotIn" | "DoesNotExist", None) => true,
            _ => false,
        };
        let expected = equal.iter().all(|(key, value)| map.get(key) == Some(value)) && expressions.iter().all(holds);
        prop_assert_eq!(selector(&equal, &expressions).matches(&labels(&map)), expected);
    }

    #[test]
    fn order_and_repetition_make_no_new_query(equal in label_map(), expressions in expressions()) {
        let as_expressions = equal.iter().map(|(key, value)| (key.clone(), "In", vec![value.clone(), value.clone()]));
        let respelled: Vec<_> = expressions.iter().rev().chain(&expressions).cloned().chain(as_expressions).collect();
        prop_assert_eq!(selector(&LabelMap::new(), &respelled).to_string(), selector(&equal, &expressions).to_string());
    }

    #[test]
    fn no_accepted_text_adds_a_requirement(key in "[a-c,=!() /.]{1,4}", value in "[a-c,=!() /.\n]{0,4}") {
        if let Ok(selector) = serde_json::from_value::<Selector>(json!({"matchLabels": {&key: value}})) {
            let query = selector.to_string();
            prop_assert_eq!(query.matches([',', '=', '!', '(', ')', ' ', '\n']).collect::<String>(), "=");
        }
    }

    #[test]
    fn the_index_misses_no_match(expressions in expressions(), maps in vec(label_map(), 0..4)) {
        let (selector, all) = (selector(&LabelMap::new(), &expressions), Vec::from_iter(maps.iter().map(labels)));
        let (exact, indexed) = (all.iter().any(|labels| selector.matches(labels)), LabelIndex::new(all.iter().collect()).may_match(&selector));
        if expressions.len() <= 1 { prop_assert_eq!(indexed, exact) } else { prop_assert!(indexed || !exact) }
    }
}
