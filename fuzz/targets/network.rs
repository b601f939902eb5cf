//! A network's file: any bytes, and a whole one whose description is changed value by value.
#![no_main]

use std::sync::LazyLock;

use pronomix::models::{Device, Model};
use pronomix_fuzz::{GAPS, RUN, file};
use safetensors::SafeTensors;
use serde_json::{Value, json};

const KINDS: [&str; 5] = ["anaphora", "attention", "recurrent", "linear", "encoder"];

static FILES: LazyLock<[Vec<u8>; 5]> = LazyLock::new(|| {
    KINDS.map(|kind| std::fs::read(format!("{RUN}/models/{kind}/network.safetensors")).unwrap())
});

/// The JSON pointer of each value below `value`, but of only the first item in a list of words.
fn places(value: &Value, at: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| places(field, format!("{at}/{key}"), found))
        }
        Value::Array(items) => {
            for (index, item) in
                items.iter().enumerate().filter(|(index, item)| *index == 0 || !item.is_string())
            {
                places(item, format!("{at}/{index}"), found);
            }
        }
        _ => {}
    }
    found.push(at);
}

fn change(value: &mut Value, how: usize) {
    match value {
        Value::Bool(flag) => *flag = !*flag,
        Value::Number(_) if how < 200 => *value = json!(how % 20),
        Value::Number(_) => *value = json!(u64::MAX >> (how - 200)),
        Value::String(text) => *text = ["", "it", "the", "NOM", "OTHER", "softmax"][how % 6].into(),
        Value::Array(items) if !items.is_empty() => {
            let at = how / 4 % items.len();
            match how % 4 {
                0 => items.clear(),
                1 => drop(items.remove(at)),
                2 => items.push(items[at].clone()),
                _ => items.swap(0, at),
            }
        }
        _ => *value = Value::Null,
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Model::load(&file("raw", bytes));
    let Some((&kind, changes)) = bytes.split_first() else { return };
    let kind = usize::from(kind) % KINDS.len();
    let header = SafeTensors::read_metadata(&FILES[kind]).unwrap().1;
    let mut description: Value =
        serde_json::from_str(&header.metadata().as_ref().unwrap()["pronomix"]).unwrap();
    let mut found = Vec::new();
    places(&description, String::new(), &mut found);
    for &[place, how] in changes.as_chunks().0 {
        if let Some(value) = description.pointer_mut(&found[usize::from(place) % found.len()]) {
            change(value, how.into());
        }
    }
    let tensors = SafeTensors::deserialize(&FILES[kind]).unwrap().tensors();
    let metadata = [("pronomix".to_owned(), description.to_string())].into();
    let changed = safetensors::serialize(tensors, Some(metadata)).unwrap();
    // A head is only loaded: to predict, it would fetch whatever encoder it names.
    if let Ok(model) = Model::load(&file("changed", &changed))
        && KINDS[kind] != "encoder"
    {
        let table = model.predict(&GAPS, &Device::cpu(), &mut |_| {}).unwrap().posteriors;
        assert!(table.ids().len() == 2 && table.rows().flatten().all(|value| value.is_finite()));
    }
});
