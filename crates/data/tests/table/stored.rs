use genboost_data::table::Schema;
use serde_json::{Value, json};

use crate::support::*;

/// The path of each value in `value`, with only the start of long lists.
fn pointers(value: &Value, path: &str, found: &mut Vec<String>) {
    found.push(path.to_owned());
    match value {
        Value::Array(items) => items
            .iter()
            .take(4)
            .enumerate()
            .for_each(|(index, item)| pointers(item, &format!("{path}/{index}"), found)),
        Value::Object(fields) => fields
            .iter()
            .for_each(|(name, field)| pointers(field, &format!("{path}/{name}"), found)),
        _ => {}
    }
}

#[test]
fn an_altered_schema_is_refused_or_harmless() {
    let text = file("x,day,shop,y", 210, |row| {
        format!(
            "{},2024-01-{:02},s{},{}",
            row % 11,
            row % 28 + 1,
            row % 70,
            row % 3
        )
    });
    let (schema, ..) = fit(text.clone());
    let stored = json!(schema);
    assert_eq!(
        serde_json::from_str::<Schema>(&stored.to_string()).unwrap(),
        schema
    );
    let mut paths = Vec::new();
    pointers(&stored, "", &mut paths);
    let mut refused = 0;
    for path in &paths {
        for value in [
            json!(0),
            json!(1),
            json!(u64::MAX),
            json!(-1e308),
            json!(5e-324),
            json!([]),
            json!(null),
            json!(true),
            json!("x"),
        ] {
            let mut altered = stored.clone();
            *altered.pointer_mut(path).unwrap() = value;
            let Ok(schema) = serde_json::from_value::<Schema>(altered) else {
                refused += 1;
                continue;
            };
            if let Ok(rows) = evaluate(&schema, text.clone()) {
                assert!(rows.kinds.len() <= 3, "{path}");
            }
        }
    }
    assert!(refused > paths.len());
}
