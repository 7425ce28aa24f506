//! The examples' cases as `make fuzz` records them, which the fuzzer changes one part at a time.
//!
//! An input is a byte that picks the case, a byte that picks a reply, and the replacement.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use disruption_guard::{Clock, Event, Host, Lookup, Lookups, Millis};
use serde::Deserialize;

pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let examples = folders_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/cases"));
    examples.iter().flat_map(|example| folders_in(example)).map(|folder| Case::read(&folder)).collect()
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Request,
    Settings,
    Reply,
}

pub struct Case {
    pub request: Vec<u8>,
    pub settings: Vec<u8>,
    pub exchanges: Vec<Exchange>,
}

#[derive(Deserialize)]
pub struct Exchange {
    request: String,
    pub response: Response,
}

#[derive(Deserialize)]
pub struct Response {
    pub payload: Option<String>,
    message: Option<String>,
}

fn folders_in(parent: &Path) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(parent).expect("examples are readable").map(|entry| entry.expect("examples are readable").path());
    let mut folders: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

impl Case {
    fn read(folder: &Path) -> Self {
        let file = |name| fs::read(folder.join(name)).expect("every case has its three files");
        let request: serde_json::Value = serde_json::from_slice(&file("request.json")).expect("a request");
        Self {
            request: request.get("request").unwrap_or(&request).to_string().into_bytes(),
            settings: file("settings.json"),
            exchanges: serde_yaml::from_slice(&file("replay.yaml")).expect("a replay file"),
        }
    }
}

/// Panics if the policy does, or if it breaks a promise that holds for any input.
pub fn run(part: Part, input: &[u8]) {
    let [case, exchange, replacement @ ..] = input else { return };
    let case = &CASES[usize::from(*case) % CASES.len()];
    let pick = |own, recorded| if part == own { replacement } else { recorded };
    let (request, settings) = (pick(Part::Request, &case.request[..]), pick(Part::Settings, &case.settings[..]));
    let validity = disruption_guard::validate_settings(settings, &|_| {});
    assert_eq!(validity.valid, validity.message.is_none());

    let replaced = (part == Part::Reply).then_some((usize::from(*exchange) % case.exchanges.len().max(1), replacement));
    let host = Replay { case, replaced, now: Cell::new(START) };
    let response =
        disruption_guard::validate(&[br#"{"request":"#, request, br#","settings":"#, settings, b"}"].concat(), &host);
    assert!(matches!((response.accepted, response.code), (true, None) | (false, Some(400 | 429))), "{response:?}");
    assert!(response.message.is_none_or(|message| message.len() < 16 << 10), "a message echoes its input");
    assert!(host.now() - START < 60_000, "waited for ever");
}

const START: Millis = 1_800_000_000_000;

/// Answers by kind and name, so that a changed input still reaches the code behind each lookup.
struct Replay<'a> {
    case: &'a Case,
    replaced: Option<(usize, &'a [u8])>,
    now: Cell<Millis>,
}

impl Lookups for Replay<'_> {
    fn look_up(&self, lookup: &Lookup) -> Result<Vec<u8>, String> {
        self.now.set(self.now() + 1);
        let (operation, detail) = match lookup {
            Lookup::ListInNamespace(list) => ("ListResourceNamespace", format!("kind: {}\n", list.kind)),
            Lookup::ListAll(list) => ("ListResourceAll", format!("kind: {}\n", list.kind)),
            Lookup::Get(get) => {
                assert!(
                    !get.name.contains(['/', '?', '#', '%']) && !get.name.starts_with('.'),
                    "{:?} alters the path",
                    get.name
                );
                ("GetResource", format!("kind: {}\nname: {}\n", get.kind, get.name))
            }
            Lookup::CanI(_) => ("CanI", String::new()),
        };
        let mut exchanges = self.case.exchanges.iter().enumerate();
        let found =
            exchanges.find(|(_, exchange)| exchange.request.contains(operation) && exchange.request.contains(&detail));
        match (found, self.replaced, lookup) {
            (Some((index, _)), Some((replaced, reply)), _) if index == replaced => Ok(reply.to_vec()),
            (Some((_, Exchange { response, .. })), ..) => response
                .payload
                .clone()
                .map(String::into_bytes)
                .ok_or_else(|| response.message.clone().unwrap_or_default()),
            (None, _, Lookup::Get(get)) => {
                Err(format!("Cannot find {}/{} named '{}'", get.api_version, get.kind, get.name))
            }
            (None, ..) => Ok(br#"{"items":[]}"#.to_vec()),
        }
    }
}

impl Clock for Replay<'_> {
    fn now(&self) -> Millis {
        self.now.get()
    }

    fn sleep_until(&self, instant: Millis) {
        self.now.set(self.now().max(instant));
    }
}

impl Host for Replay<'_> {
    fn log(&self, _: &Event) {}
}
