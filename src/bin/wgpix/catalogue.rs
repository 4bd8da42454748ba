//! `wgpix catalogue`: the declarations as JSON, which `python/generate.py` writes code and docs from.

use serde_json::{Value, json};
use wgpix::script::{Example, GROUPS, Kind, Literal, Operation, Parameter, Role};

pub fn describe() -> Value {
    let operations = |operations: &[Operation]| operations.iter().map(operation).collect::<Value>();
    GROUPS.iter().map(|group| json!({"name": group.name, "operations": operations(group.operations)})).collect()
}

fn operation(operation: &Operation) -> Value {
    let (role, record) = match operation.role() {
        Role::Elements => ("elements", None),
        Role::View => ("view", None),
        Role::Reduction => ("reduction", None),
        Role::Creation => ("creation", None),
        Role::Number => ("number", None),
        Role::Query(record) => ("query", Some(record)),
        Role::PerImage(record) => ("per image", Some(record)),
        Role::Table => ("table", None),
        Role::Arrays(record) => ("arrays", Some(record)),
    };
    let parameters = |parameters: &[Parameter]| parameters.iter().map(parameter).collect::<Value>();
    let Example { arrays, arguments, result } = operation.example;
    let arrays: Value =
        arrays.iter().map(|(name, elements, dtype)| json!([name, elements, dtype.to_string()])).collect();
    json!({
        "name": operation.name,
        "doc": operation.doc,
        "refuses": operation.refuses,
        "role": role,
        "record": record.map(|own| json!({"name": own.name, "doc": own.doc, "fields": parameters(own.fields)})),
        "parameters": parameters(operation.parameters),
        "example": {"arrays": arrays, "arguments": arguments, "result": result},
    })
}

fn parameter(parameter: &Parameter) -> Value {
    let (kind, names) = match parameter.kind {
        Kind::Name(names) => ("Name".to_owned(), names()),
        other => (format!("{other:?}"), Vec::new()),
    };
    let default = match parameter.default.unwrap_or(Literal::None) {
        Literal::None => Value::Null,
        Literal::Number(number) => number.into(),
        Literal::Integer(integer) => integer.into(),
        Literal::Flag(flag) => flag.into(),
        Literal::Name(name) => name.into(),
    };
    json!({
        "name": parameter.name,
        "kind": kind,
        "names": names,
        "required": parameter.default.is_none(),
        "default": default,
        "keyword_only": parameter.keyword_only,
    })
}
