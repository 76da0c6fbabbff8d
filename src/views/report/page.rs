//! Fills in the templates of `web/`.

use crate::base::source::Source;
use crate::base::words::{capitalised, printable};
use crate::views::export::StoryData;
use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::{Environment, Value};
use serde_json::Value as Json;

macro_rules! files {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../../../web/", $name)))),*] };
}

const TEMPLATES: [(&str, &str); 7] =
    files!["page.html", "parts.html", "verdict.html", "source.html", "report.html", "ink.html", "game.html"];
const ASSETS: [(&str, &str); 15] = files![
    "page.css",
    "player.css",
    "picture.css",
    "report.css",
    "interpreter.js",
    "words.js",
    "parser.js",
    "player.js",
    "tapping.js",
    "theme.js",
    "pictures.js",
    "reading.js",
    "report.js",
    "saves.js",
    "game.js",
];

/// Every string in `contents` is shown as text, unless the template says that it is HTML.
pub fn render(template: &str, source: &Source, data: Option<&StoryData>, mut contents: Json) -> String {
    let stem = std::path::Path::new(source.name()).file_stem().unwrap_or_default().to_string_lossy();
    let by_its_file = || Vec::from_iter(stem.split(['_', '-', ' ']).map(capitalised)).join(" ");
    contents["title"] = data.and_then(|data| data.title.clone()).unwrap_or_else(by_its_file).into();
    contents["author"] = data.and_then(|data| data.author.clone()).into();
    make_printable(&mut contents);
    if let Some(data) = data {
        let mut json = Vec::new();
        data.write_json(&mut json).expect("it is written to memory");
        // Encoded, it cannot end its element, and gives nothing away to a glance at the page's source.
        contents["story"] = BASE64_STANDARD.encode(json).into();
    }

    let mut templates = Environment::new();
    for (name, text) in TEMPLATES {
        templates.add_template(name, text).expect("the templates are tested");
    }
    let asset =
        |name: &str| ASSETS.iter().find(|asset| asset.0 == name).map(|asset| Value::from_safe_string(asset.1.into()));
    templates.add_function("asset", asset);
    templates.add_filter("prose", prose);
    templates.add_filter("grouped", |number: u64| crate::base::words::grouped(number));
    let contents = Value::from(minijinja::value::Serde(contents));
    templates.get_template(template).and_then(|template| template.render(contents)).expect("the templates are tested")
}

fn make_printable(contents: &mut Json) {
    match contents {
        Json::String(text) => *text = printable(text).into_owned(),
        Json::Array(items) => items.iter_mut().for_each(make_printable),
        Json::Object(fields) => fields.values_mut().for_each(make_printable),
        _ => {}
    }
}

/// A message, with what it has between backticks as code.
fn prose(text: &str) -> Value {
    let pieces: Vec<_> = text.split('`').map(quick_xml::escape::escape).collect();
    let code =
        |(index, piece): (usize, &_)| if index % 2 == 1 { format!("<code>{piece}</code>") } else { format!("{piece}") };
    Value::from_safe_string(if pieces.len() % 2 == 0 {
        pieces.join("`")
    } else {
        pieces.iter().enumerate().map(code).collect()
    })
}
